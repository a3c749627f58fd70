"""Which topics a model may suggest: none that is barred and, if a request says so, only those of one branch."""

from collections.abc import Iterable
from functools import lru_cache

from classifier.examples import Scope
from library.services.topics.topic_tree import TopicTree


def scope_of(tree: TopicTree, branch: int | None = None) -> Scope | None:
    """A branch is a topic and all below it. None means that every topic may be suggested."""
    if not (branch or tree.barred()):
        return None
    within = _as_models_know_them(tree.with_subtopics(branch), tree) if branch else None
    return _same_object(Scope(_as_models_know_them(tree.barred(), tree), within))


def _as_models_know_them(topic_ids: Iterable[int], tree: TopicTree) -> frozenset[int]:
    return frozenset(pk for topic_id in topic_ids for pk in tree.with_merged(topic_id))


@lru_cache(16)
def _same_object(scope: Scope) -> Scope:
    """A model finds what it worked out for an equal scope at once if it is given the very same."""
    return scope
