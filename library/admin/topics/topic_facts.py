"""What a topic's page says of it from its vocabulary: its notes, its neighbours and its mappings."""

from dataclasses import dataclass

from django.urls import reverse
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from library.formats.vocabularies import MAPPINGS, NOTES
from library.models import Topic
from library.services.topics.topic_details import linked
from library.services.topics.topic_tree import TopicTree

_TITLES = {
    "definition": _("Definition"),
    "scopeNote": _("Scope note"),
    "example": _("Example"),
    "note": _("Note"),
    "historyNote": _("History note"),
    "changeNote": _("Change note"),
    "editorialNote": _("Editorial note"),
    "broader": _("Also a subtopic of"),
    "related": _("Related topics"),
    "exactMatch": _("Exact match"),
    "closeMatch": _("Close match"),
    "broadMatch": _("Broader match"),
    "narrowMatch": _("Narrower match"),
    "relatedMatch": _("Related match"),
    "mappingRelation": _("Other match"),
}


@dataclass(frozen=True)
class Entry:
    text: str
    language: str = ""
    address: str = ""
    is_topic: bool = False


def facts_of(topic: Topic, tree: TopicTree) -> list[tuple[str, list[Entry]]]:
    """Notes in the reader's language come first."""
    own, entries = get_language(), {}
    for kind in NOTES:
        by_language = sorted(topic.notes.get(kind, {}).items(), key=lambda item: (item[0] != own, item[0]))
        entries[kind] = [Entry(text, language) for language, texts in by_language for text in texts]
    for kind, stored in (("broader", topic.also_under), ("related", [])):
        ids, outside = linked(topic, tree, kind)
        topics = [_topic(pk, tree) for pk in {*stored, *ids}]
        entries[kind] = sorted(topics, key=lambda entry: entry.text) + list(map(_outside, outside))
    for kind in MAPPINGS:
        entries[kind] = list(map(_outside, topic.links.get(kind, ())))
    return [(str(_TITLES[kind]), listed) for kind, listed in entries.items() if listed]


def _topic(pk: int, tree: TopicTree) -> Entry:
    return Entry(tree.label(pk, get_language()), address=reverse("admin:topic", args=[pk]), is_topic=True)


def _outside(uri: str) -> Entry:
    """A vocabulary is a user's file, so only a web address becomes a link."""
    return Entry(uri, address=uri if uri.lower().startswith(("http://", "https://")) else "")
