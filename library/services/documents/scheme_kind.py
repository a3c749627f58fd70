"""Whether a scheme is one of classes or of subjects."""

from django.db.models import F

from library.models import Document, Kind, Scheme

SAMPLE = 1000


def kind_of(scheme: Scheme) -> Kind:
    """What an administrator chose or, until then, what its labels show."""
    return Kind(scheme.chosen_kind) if scheme.chosen_kind else kind_of_labels(scheme)


def kind_of_labels(scheme: Scheme) -> Kind:
    """Subjects, if most of the latest documents that people filed have several of its topics."""
    labels = Document.objects.confirmed(scheme.pk).order_by("-id").values_list(F("its_topics"), flat=True)[:SAMPLE]
    return Kind.SUBJECTS if 2 * sum(len(topics) > 1 for topics in labels) > len(labels) else Kind.CLASSES
