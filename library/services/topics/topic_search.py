"""Finding topics by a few typed letters: in any of their names, with or without accents."""

import heapq
from collections.abc import Iterable
from itertools import islice

from classifier.languages import fold, normal_form
from library.services.topics.topic_node import TopicNode
from library.services.topics.topic_tree import TopicTree

Name = tuple[str, str, str]  # without accents, in its normal form, and its language


def topics_like(typed: str, tree: TopicTree, language: str, limit: int) -> list[int]:
    """Whole names first, then names that begin so, words that begin so, and names that merely hold it."""
    exact, plain = normal_form(typed), fold(normal_form(typed))
    words, index = plain.split(), tree.index(_names)
    if not words:
        return [topic.pk for topic, _depth in islice(tree.walk(language=language), limit)]
    longest = max(words, key=len)
    holding = [name for name in index if longest in name[0]]
    best: dict[int, tuple[int, bool, bool, int, str, int]] = {}

    def rank(names: Iterable[Name]) -> None:
        for name in names:
            folded, key, name_language = name
            begins_words = all(f" {word}" in f" {folded}" for word in words)
            closeness = [folded == plain, folded.startswith(plain), begins_words, True].index(True)
            for topic_id in index[name]:
                place = (closeness, exact not in key, name_language != language, len(key), folded, topic_id)
                best[topic_id] = min(place, best.get(topic_id, place))

    # One letter is in most names of a thesaurus, but then enough of them begin with it.
    rank(name for name in holding if name[0].startswith(plain))
    if len(best) < limit:
        rank(name for name in holding if all(word in name[0] for word in words))
    return heapq.nsmallest(limit, best, key=best.__getitem__)


def _names(topic: TopicNode) -> list[Name]:
    if topic.retired_at:
        return []
    numbered = dict.fromkeys(map(topic.label_in, ["", *topic.names]), "") if topic.notation else {}  # as pages show it
    own = {**numbered, topic.name: "", topic.notation: "", **{name: code for code, name in topic.names.items()}}
    others = {name: "" for listed in topic.alternative_names.values() for name in listed}
    keys = [(normal_form(name), code) for name, code in (others | own).items() if name]
    return [(fold(key), key, code) for key, code in keys]
