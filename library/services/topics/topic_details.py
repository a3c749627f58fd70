"""A topic's notes, and its links to related concepts and to those of other vocabularies.

Neither is ever changed in place, since a topic may be a shallow copy of another.
"""

from collections.abc import Iterable, Mapping, Sequence

from library.formats.vocabularies import MAPPINGS, Concept
from library.models import Topic
from library.services.topics.topic_tree import TopicTree

Lists = Mapping[str, Sequence[str]]
Statement = tuple[str, str, str]  # its kind, the language of a note, and the note's text or the link's URI

_LINK = "@link"  # in place of a language


def joined(one: Lists, other: Lists) -> dict[str, list[str]]:
    """Each key's items from both, once each."""
    lists = {key: list(dict.fromkeys([*one.get(key, ()), *other.get(key, ())])) for key in (*one, *other)}
    return {key: items for key, items in lists.items() if items}


def statements(holder: Topic | Concept, language: str = "") -> list[Statement]:
    """`language` is that of notes that state none."""
    return [
        (kind, code or language, text)
        for kind, by_language in holder.notes.items()
        for code, texts in by_language.items()
        for text in texts
    ] + [(kind, _LINK, uri) for kind, uris in holder.links.items() for uri in uris]


def family(statement: Statement) -> tuple[str, str]:
    """What an edition replaces together: all notes in one language, all mappings, or all links of another kind."""
    kind, language, _value = statement
    return ("notes" if language != _LINK else "mappings" if kind in MAPPINGS else kind), language


def store(topic: Topic, said: Iterable[Statement]) -> None:
    """Sorted, since SKOS has no order, and another order is no change."""
    topic.notes, topic.links = {}, {}
    for kind, language, value in sorted(set(said)):
        if language != _LINK:
            topic.notes.setdefault(kind, {}).setdefault(language, []).append(value)
        elif value != topic.uri:
            topic.links.setdefault(kind, []).append(value)


def linked(topic: Topic, tree: TopicTree, kind: str) -> tuple[list[int], list[str]]:
    """The live topics that its links of one kind mean now, and the URIs that are no topics here."""
    found = {uri: tree.with_uri(uri) for uri in topic.links.get(kind, ())}
    ids = tree.live_ids(other.pk for other in found.values() if other)
    return [pk for pk in ids if pk != topic.pk], [uri for uri, other in found.items() if other is None]


def scope_notes(topic_ids: Iterable[int], language: str) -> dict[int, str]:
    """What each topic is used for, or else its definition: in the language if there is one, or else in any."""
    found = {}
    for pk, notes in Topic.objects.filter(pk__in=topic_ids).exclude(notes={}).values_list("pk", "notes"):
        written = [(code, texts) for kind in ("scopeNote", "definition") for code, texts in notes.get(kind, {}).items()]
        if written:
            found[pk] = " ".join(min(written, key=lambda note: note[0] != language)[1])
    return found


def follow_new_uri(topic: Topic, former: str) -> None:
    """Keep the links of the topics that are related to one whose URI a person changed."""
    for other in Topic.objects.filter(scheme=topic.scheme_id, links__related__contains=[former]):
        uris = [topic.public_uri if uri == former else uri for uri in other.links["related"]]
        other.links = {**other.links, "related": uris}
        other.save(update_fields=["links"])
