"""The names that topics take from an edition of a vocabulary. A former name keeps finding its topic."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable

from django.utils.translation import gettext as _

from classifier.languages import ANALYSERS
from library.formats.vocabularies import Concept
from library.models import Topic
from library.models.topics import NAME_LENGTH
from library.services.base.errors import LibraryError
from library.services.topics.topic_editing import check_lengths
from library.services.topics.topic_tree import name_key, tidy

_QUALIFIER_LENGTH = 40


def take_names(topic: Topic, concept: Concept, language: str) -> None:
    """Names in languages that the concept lacks stay, such as the library's own translations."""
    given = {code or language: tidy(name) for code, name in sorted(concept.names.items())}
    unstated = given.pop("", "")
    # The first name stays in its language.
    first = [code for code, name in topic.names.items() if name == topic.name]
    if unstated and not given and topic.names:
        if unstated in _all_names(topic):
            unstated = topic.name
        elif len(first) < len(topic.names):
            message = _("“%(name)s” has names in several languages. Say which language this file is in.")
            raise LibraryError(message % {"name": topic.name})
        else:
            given = dict.fromkeys(first, unstated)
    nameless = topic.name in ("", concept.uri, concept.notation)
    topic.names = {code: name for code, name in topic.names.items() if name != concept.uri} | given
    order = first if first and not nameless else [language, "en", *ANALYSERS, *sorted(given)]
    if unstated or topic.name not in topic.names.values() or nameless:
        topic.name = unstated or next((given[code] for code in order if code in given), topic.name)
    topic.name = topic.name or concept.notation
    topic.notation = concept.notation or topic.notation
    for code, names in concept.alternative_names.items():
        _add_alternatives(topic, code or language, map(tidy, names))
    if not topic.name:
        raise LibraryError(_("A topic needs a name."))
    check_lengths(topic)


def tell_apart(topics: Iterable[Topic], named: Iterable[Topic], deprecated: Container[int]) -> list[Topic]:
    """Qualify the names of `named` topics that a sibling shares, and return those topics.

    All that share a name are qualified, so a record that gives it is refused as ambiguous, not misfiled.
    """
    changeable = {topic.pk for topic in named}
    live = [topic for topic in topics if topic.retired_at is None]
    qualified: dict[int, Topic] = {}
    # Notations and the ends of URIs can be equal too. Ids cannot.
    for qualifier in (_qualifier, lambda topic: f"#{topic.pk}"):
        for sharing in _clashes(live):
            current = [entry for entry in sharing if entry[0].pk not in deprecated]
            for topic, name in sharing:
                if topic.pk in changeable and name in _all_names(topic) and current != [(topic, name)]:
                    _qualify(topic, name, qualifier(topic))
                    qualified[topic.pk] = topic
        if not qualified:
            break
    return list(qualified.values())


def keep_former_names(topic: Topic, earlier: Topic) -> None:
    for language, name in {"": earlier.name, **earlier.names}.items():
        if name not in (topic.name, topic.uri, topic.notation) and (language or name not in earlier.names.values()):
            _add_alternatives(topic, language, [name] if name not in topic.names.values() else [])


def _clashes(topics: list[Topic]) -> list[list[tuple[Topic, str]]]:
    """Siblings that would be shown by one name in some language."""
    languages = sorted({"", *(language for topic in topics for language in topic.names)})
    bearers: dict[tuple[int | None, str, str], list[tuple[Topic, str]]] = defaultdict(list)
    for topic in topics:
        keys = {name: name_key(name) for name in _all_names(topic)}
        for language in languages:
            name = topic.name_in(language)
            bearers[topic.parent_id, language, keys[name]].append((topic, name))
    return [sharing for sharing in bearers.values() if len(sharing) > 1]


def _qualifier(topic: Topic) -> str:
    return (topic.notation or re.split("[/#:]", topic.public_uri.rstrip("/#"))[-1])[-_QUALIFIER_LENGTH:]


def _qualify(topic: Topic, name: str, qualifier: str) -> None:
    longer = f"{name[: NAME_LENGTH - _QUALIFIER_LENGTH - 3]} ({qualifier})"
    languages = [language for language, known in topic.names.items() if known == name]
    topic.names = topic.names | dict.fromkeys(languages, longer)
    for language in languages or ([""] if topic.name == name else []):
        _add_alternatives(topic, language, [name])
    if topic.name == name:
        topic.name = longer


def _all_names(topic: Topic) -> set[str]:
    return {topic.name, *topic.names.values()}


def _add_alternatives(topic: Topic, language: str, names: Iterable[str]) -> None:
    # The topic is a shallow copy of one that other threads read, so its lists are replaced, never changed.
    if merged := list(dict.fromkeys([*topic.alternative_names.get(language, []), *names])):
        topic.alternative_names = {**topic.alternative_names, language: merged}
