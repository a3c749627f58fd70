"""How many documents stand under each live topic of a scheme. `values` are those of `document_counts`."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from library.services.documents import document_counts
from library.services.topics.topic_tree import TopicTree, current_tree

if TYPE_CHECKING:
    from library.services.base.id_arrays import Ids
    from library.services.documents.census import Census

_MOST_REMEMBERED = 12
_FEW = 2000  # so many topics are quicker to read whole: for a list of them, PostgreSQL may read every year's rows


@dataclass
class _Known:
    """What has been counted since a document last changed."""

    own: dict[str, "Ids"] = field(default_factory=dict)
    in_order: dict[str, tuple[TopicTree, Counter[int]]] = field(default_factory=dict)


_known: WeakKeyDictionary["Census", _Known] = WeakKeyDictionary()
_live_ids: WeakKeyDictionary[TopicTree, "Ids"] = WeakKeyDictionary()


def of_some(scheme_id: int, topic_ids: Collection[int], **values: Any) -> Counter[int]:
    counts, tree = document_counts.by_topic(scheme_id, only=topic_ids, **values), current_tree(scheme_id)
    return Counter({topic: count for topic, count in counts.items() if tree.live(topic) == topic})


def of_all(scheme_id: int, **values: Any) -> Counter[int]:
    """The largest first. It is shared until a document or a topic changes."""
    from library.services.documents import census  # numpy, which most commands do without

    present, tree = census.current(), current_tree(scheme_id)
    known = _known.get(present)
    if known is None or len(known.in_order) >= _MOST_REMEMBERED:
        known = _known[present] = _Known()
    key = repr((scheme_id, values))
    if (found := known.in_order.get(key)) is None or found[0] is not tree:
        # One count serves every scheme, unless the list is narrowed by how documents stand in one of them.
        shared = key if values.keys() & {"filing", "reason"} else repr(values)
        if shared not in known.own:
            known.own[shared] = present.count_by_topic(present.where(scheme_id, **values))
        found = known.in_order[key] = tree, _largest_first(known.own[shared], tree, scheme_id, values)
    return found[1]


def _largest_first(own: "Ids", tree: TopicTree, scheme_id: int, values: dict[str, Any]) -> Counter[int]:
    """`own` is right for the topics that have none below them, which are most. PostgreSQL counts for the others."""
    import numpy as np

    if tree not in _live_ids:
        _live_ids[tree] = np.sort(np.array([topic.pk for topic in tree.live_topics()], np.int64))
    ids = _live_ids[tree]
    counts = np.append(own, 0).take(ids, mode="clip")
    if broader := tree.broader_topics():
        stored = document_counts.by_topic(scheme_id, only=broader if len(ids) > _FEW else None, **values)
        is_broader = np.isin(ids, broader)
        counts[is_broader] = [stored[key] for key in ids[is_broader].tolist()]
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return Counter(dict(zip(ids[order].tolist(), counts[order].tolist(), strict=True)))
