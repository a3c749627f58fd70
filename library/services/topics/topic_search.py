"""Finding topics by a few typed letters: in any of their names, with or without accents."""

import heapq
from functools import lru_cache

from classifier.languages import fold, normal_form
from library.services.topics.topic_tree import TopicTree


def topics_like(typed: str, tree: TopicTree, language: str, limit: int) -> list[int]:
    """Whole names first, then names that begin so, words that begin so, and names that merely hold it."""
    exact, plain = normal_form(typed), fold(normal_form(typed))
    words = plain.split()
    best: dict[int, tuple[int, bool, bool, int, str]] = {}
    for folded, key, name_language, topic_id in _names(tree):
        if words and (words[0] not in folded or not all(word in folded for word in words)):
            continue
        begins_words = all(f" {word}" in f" {folded}" for word in words)
        closeness = [folded == plain, folded.startswith(plain), begins_words, True].index(True)
        rank = (closeness, exact not in key, name_language != language, len(key) if words else 0, folded)
        best[topic_id] = min(rank, best.get(topic_id, rank))
    return heapq.nsmallest(limit, best, key=best.__getitem__)


@lru_cache(maxsize=1)
def _names(tree: TopicTree) -> list[tuple[str, str, str, int]]:
    names = []
    for topic in tree.live_topics():
        own = {topic.name: "", topic.notation: "", **{name: code for code, name in topic.names.items()}}
        others = {name: "" for listed in topic.alternative_names.values() for name in listed}
        keys = [(normal_form(name), code) for name, code in (others | own).items() if name]
        names += [(fold(key), key, code, topic.pk) for key, code in keys]
    return names
