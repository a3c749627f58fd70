"""What a scheme promises, as the classifier is told it."""

from classifier.model.promise import Terms
from library.models import Kind, Scheme
from library.services.documents.scheme_kind import kind_of
from library.services.topics.topic_node import TopicNode
from library.services.topics.topic_tree import current_tree


def terms_of(scheme: Scheme) -> Terms:
    if kind_of(scheme) == Kind.SUBJECTS:
        return Terms(subjects=True)
    if not scheme.shallowest_level:
        return Terms()
    tree = current_tree(scheme.pk)
    return Terms(False, scheme.shallowest_level, tree.live_lineage, f"{tree.total(_place) % 2**64:x}")


def _place(topic: TopicNode) -> int:
    """Equal in every process, since it hashes only numbers."""
    return hash((topic.pk, topic.parent_id or 0, topic.merged_into_id or 0, topic.retired_at is None))
