"""The words that topics give a model to start from: their names and seed words in its language."""

from collections.abc import Callable, Iterator
from functools import cache
from hashlib import blake2b

from library.services.topics.topic_node import TopicNode
from library.services.topics.topic_tree import TopicTree

_ANY_LANGUAGE = None
_DIGEST_BYTES = 16


def names_of(topic: TopicNode, language: str) -> list[str]:
    """A topic whose name states no language has it in all."""
    name = topic.names.get(language, "") if topic.names else topic.name
    return [word for word in (name, *topic.alternative_names.get(language, ())) if word.strip()]


def named(tree: TopicTree, language: str) -> Iterator[int]:
    """The live topics that have a name in the language."""
    index = tree.index(_languages_of_names)
    yield from index.get(language, ())
    yield from index.get(_ANY_LANGUAGE, ())


def seeds(tree: TopicTree, language: str) -> dict[int, list[str]]:
    return {pk: _seeds_of(tree.topics[pk], language) for pk in tree.index(_languages_of_seeds).get(language, ())}


def digest(tree: TopicTree, language: str) -> str:
    """It changes when any live topic's names or seed words in the language do."""
    return (tree.total(_digest_in(language)) % 256**_DIGEST_BYTES).to_bytes(_DIGEST_BYTES).hex()


def _seeds_of(topic: TopicNode, language: str) -> list[str]:
    return [word for word in topic.seed_words.get(language, ()) if word.strip()]


def _languages_of_names(topic: TopicNode) -> list[str | None]:
    if topic.retired_at:
        return []
    if not topic.names:
        return [_ANY_LANGUAGE]
    return [code for code in (*topic.names, *topic.alternative_names) if names_of(topic, code)]


def _languages_of_seeds(topic: TopicNode) -> list[str]:
    return [] if topic.retired_at else [code for code in topic.seed_words if _seeds_of(topic, code)]


@cache
def _digest_in(language: str) -> Callable[[TopicNode], int]:
    def digest_of(topic: TopicNode) -> int:
        if topic.retired_at or not (words := names_of(topic, language) + _seeds_of(topic, language)):
            return 0
        return int.from_bytes(blake2b(repr((topic.pk, words)).encode(), digest_size=_DIGEST_BYTES).digest())

    return digest_of
