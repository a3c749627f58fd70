"""The server's side of the topic picker: what it offers, and what a name means that was typed but not picked."""

from itertools import chain
from typing import Any

from django.http import HttpRequest, JsonResponse, QueryDict
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from classifier.languages import fold
from library.admin.shell.pages import Request, page
from library.models import Topic
from library.models.topics import NAME_LENGTH
from library.services.accounts.roles import Role
from library.services.base.errors import LibraryError
from library.services.topics.schemes import scheme_named
from library.services.topics.topic_editing import save_topic
from library.services.topics.topic_node import TopicNode
from library.services.topics.topic_search import topics_like
from library.services.topics.topic_tree import TopicTree, current_tree, name_key, tidy

OFFERED = 8
TYPED = "typed-"  # a picker's text box is named `typed-FIELD` or, in a further scheme, `typed-FIELD@SLUG`


@page("topic-picker/", "topic_picker", Role.LIBRARIAN, methods=["GET", "POST"])
def pick_topic(request: Request) -> JsonResponse:
    """GET finds topics. The text is `new` if it is nobody's whole name, and `unsure` if it may well not mean the first.

    POST adds one at the top of the tree.
    """
    language, scheme = get_language(), scheme_named(request.GET.get("scheme"))
    if request.method == "POST":
        topic = save_topic(Topic(name=request.POST.get("name", ""), scheme=scheme))
        return JsonResponse(_offer(topic.pk, current_tree(scheme.pk), language))
    tree, typed = current_tree(scheme.pk), tidy(request.GET.get("q", "")[:NAME_LENGTH])
    meant = _meant_by(typed, tree, language) if typed else []
    found = list(dict.fromkeys([*meant, *topics_like(typed, tree, language, OFFERED)]))[:OFFERED]
    reply = {"topics": [_offer(topic_id, tree, language) for topic_id in found], "new": "" if meant else typed}
    unsure = len(meant) > 1 if meant else found and not _begins_words_of(tree.topics[found[0]], typed)
    return JsonResponse({**reply, "unsure": True} if unsure else reply)


def _begins_words_of(topic: TopicNode, typed: str) -> bool:
    """`art` is offered Earth, but does not mean it."""
    names = [topic.name, topic.notation, *topic.names.values(), *chain(*topic.alternative_names.values())]
    words = fold(name_key(" ".join(names))).split()
    return all(any(word.startswith(start) for word in words) for start in fold(name_key(typed)).split())


def _meant_by(typed: str, tree: TopicTree, language: str) -> list[int]:
    try:
        return [topic_id] if (topic_id := tree.find(typed, language)) else []
    except LibraryError:  # the name is a retired topic's, or that of several
        return tree.live_ids(topic.pk for topic in tree.named(typed))


def _offer(topic_id: int, tree: TopicTree, language: str) -> dict[str, Any]:
    topic, place = tree.topics[topic_id], tree.above(topic_id, language)
    return {"id": topic_id, "name": topic.name_in(language), "place": f"{topic.notation} {place}".strip()}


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
