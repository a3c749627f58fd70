"""Whether a scheme is one of classes or of subjects."""

from library.formats.decimal_numbers import Style
from library.formats.scheme_mapping import CLASS_FIELDS
from library.models import Filing, Kind, Scheme
from library.services.documents import document_counts
from library.services.topics.decimal_style import style_of
from library.services.topics.topic_tree import current_tree

_THESAURUS = 200  # topics
# A thesaurus counts as if it had this many documents with several subjects, so that its first labels do not turn it.
_HEAD_START = 10


def kind_of(scheme: Scheme) -> Kind:
    """What an administrator chose or, until then, what its labels show."""
    return Kind(scheme.chosen_kind) if scheme.chosen_kind else kind_of_labels(scheme)


def kind_of_labels(scheme: Scheme) -> Kind:
    """Subjects, if most of the documents that people filed have several of its topics.

    Dewey and the UDC are classes however many numbers a record has, and so is a scheme that files at broader classes.
    """
    tree = current_tree(scheme.pk)
    style = style_of(scheme, tree)
    if scheme.shallowest_level or style in (Style.DEWEY, Style.UDC):
        return Kind.CLASSES
    is_thesaurus = tree.live_count() >= _THESAURUS and not style and scheme.marc_field not in CLASS_FIELDS
    several = document_counts.with_several_topics(scheme.pk, filing=Filing.CONFIRMED)
    labelled = document_counts.count(scheme.pk, filing=Filing.CONFIRMED)
    return Kind.SUBJECTS if 2 * several + _HEAD_START * is_thesaurus > labelled else Kind.CLASSES
