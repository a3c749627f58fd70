"""Whether a scheme is one of classes or of subjects."""

from library.models import Filing, Kind, Scheme
from library.services.documents import document_counts


def kind_of(scheme: Scheme) -> Kind:
    """What an administrator chose or, until then, what its labels show."""
    return Kind(scheme.chosen_kind) if scheme.chosen_kind else kind_of_labels(scheme)


def kind_of_labels(scheme: Scheme) -> Kind:
    """Subjects, if most of the documents that people filed have several of its topics."""
    several = document_counts.with_several_topics(scheme.pk, filing=Filing.CONFIRMED)
    return Kind.SUBJECTS if 2 * several > document_counts.count(scheme.pk, filing=Filing.CONFIRMED) else Kind.CLASSES
