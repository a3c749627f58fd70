"""The server's side of the topic picker: what it offers, and what a name means that was typed but not picked."""

import heapq
from collections.abc import Sequence
from itertools import chain
from typing import Any

from django.http import HttpRequest, JsonResponse, QueryDict
from django.utils.text import Truncator
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from classifier.languages import fold
from library.admin.shell import inputs
from library.admin.shell.pages import Request, page
from library.models import Topic
from library.models.topics import NAME_LENGTH
from library.services.accounts.roles import Role
from library.services.base.errors import LibraryError
from library.services.topics.schemes import scheme_named
from library.services.topics.topic_details import linked, scope_notes
from library.services.topics.topic_editing import save_topic
from library.services.topics.topic_node import TopicNode
from library.services.topics.topic_search import topics_like
from library.services.topics.topic_tree import TopicTree, current_tree, name_key, same_name, tidy

OFFERED = 8
NEIGHBOURS = 200  # of one kind
LONGEST_NOTE = 400
TYPED = "typed-"  # a picker's text box is named `typed-FIELD` or, in a further scheme, `typed-FIELD@SLUG`


@page("topic-picker/", "topic_picker", Role.LIBRARIAN, methods=["GET", "POST"])
def pick_topic(request: Request) -> JsonResponse:
    """GET finds topics. The text is `new` if it is nobody's whole name, and `unsure` if it may well not mean the first.

    With `around`, it gives a topic and its broader, narrower and related ones. POST adds one at the top of the tree.
    """
    language, scheme = get_language(), scheme_named(request.GET.get("scheme"))
    if request.method == "POST":
        topic = save_topic(Topic(name=request.POST.get("name", ""), scheme=scheme))
        return JsonResponse(_offers([topic.pk], current_tree(scheme.pk), language)[0])
    tree, typed = current_tree(scheme.pk), tidy(request.GET.get("q", "")[:NAME_LENGTH])
    if "around" in request.GET:
        return JsonResponse({"topics": _around(inputs.number(request.GET, "around"), tree, language)})
    meant = _meant_by(typed, tree, language) if typed else []
    found = list(dict.fromkeys([*meant, *topics_like(typed, tree, language, OFFERED)]))[:OFFERED]
    reply = {"topics": _offers(found, tree, language), "new": "" if meant else typed}
    unsure = len(meant) > 1 if meant else found and not _begins_words_of(tree.topics[found[0]], typed)
    return JsonResponse({**reply, "unsure": True} if unsure else reply)


def _begins_words_of(topic: TopicNode, typed: str) -> bool:
    """`art` is offered Earth, but does not mean it."""
    names = [topic.name, topic.notation, *topic.names.values(), *chain(*topic.alternative_names.values())]
    words = fold(name_key(" ".join(names))).split()
    return all(any(word.startswith(start) for word in words) for start in fold(name_key(typed)).split())


def _meant_by(typed: str, tree: TopicTree, language: str) -> list[int]:
    try:
        if topic_id := tree.find(typed, language):
            return [topic_id]
        numbered = tree.with_notation(typed.partition(" ")[0])
        return tree.live_ids(topic.pk for topic in numbered if same_name(topic.label_in(language), typed))
    except LibraryError:  # the name is a retired topic's, or that of several
        return tree.live_ids(topic.pk for topic in tree.named(typed))


def _around(topic_id: int, tree: TopicTree, language: str) -> list[dict[str, Any]]:
    """Each with the heading that it stands under."""
    if not (live := tree.live(topic_id)):
        raise LibraryError(_("This topic was retired or merged in the meantime."))
    topic, listed = Topic.objects.get(pk=live), {live: ""}
    for heading, ids in (
        (_("Broader"), tree.live_ids(tree.topics[live].broader_ids)),
        (_("Related"), linked(topic, tree, "related")[0]),
        (_("Narrower"), tree.narrower(live)),
    ):
        first = heapq.nsmallest(NEIGHBOURS, ids, key=lambda key: tree.label(key, language).casefold())
        if len(ids) > NEIGHBOURS:
            message = _("%(heading)s: the first %(shown)d of %(all)d. Type to find any other.")
            heading = message % {"heading": heading, "shown": NEIGHBOURS, "all": len(ids)}
        listed |= {key: heading for key in first if key not in listed}
    return [{**offer, "heading": listed[offer["id"]]} for offer in _offers(list(listed), tree, language)]


def _offers(topic_ids: Sequence[int], tree: TopicTree, language: str) -> list[dict[str, Any]]:
    """`name` is shown, and `plain` is what could be typed for it. One that `walks` has neighbours."""
    notes = scope_notes(topic_ids, language)
    related = set(Topic.objects.filter(pk__in=topic_ids, links__has_key="related").values_list("pk", flat=True))
    return [
        {
            "id": key,
            "name": tree.label(key, language),
            "plain": tree.name(key, language),
            "place": tree.above(key, language),
            "note": Truncator(notes.get(key, "")).chars(LONGEST_NOTE),
            "walks": bool(key in related or tree.topics[key].broader_ids or tree.narrower(key)),
        }
        for key in topic_ids
    ]


def pick_what_was_typed(request: HttpRequest) -> None:
    """Before any view. The script settles a typed name before it sends a form; if it did not, none is passed over."""
    request.GET, request.POST = _picked(request.GET), _picked(request.POST)  # type: ignore[assignment]


def _picked(sent: QueryDict) -> QueryDict:
    if not (boxes := [name for name in sent if name.startswith(TYPED)]):
        return sent
    data = sent.copy()
    for box in boxes:
        field, _at, slug = box.removeprefix(TYPED).partition("@")
        typed = tidy(" ".join(data.pop(box)))
        if typed and len(data.getlist(field)) > 1:
            message = _("“%(name)s” was typed but not picked, so nothing was saved. Pick it from the list.")
            raise LibraryError(message % {"name": typed})
        if typed:
            data[field] = str(current_tree(scheme_named(slug).pk).get(typed, get_language()))
    return data
