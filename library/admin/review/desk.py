"""The review desk. Its script asks for documents ahead of time, and sends decisions without waiting."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import astuple, replace
from typing import Any

from django.contrib.humanize.templatetags.humanize import intcomma
from django.core import signing
from django.http import HttpResponse, JsonResponse, QueryDict
from django.utils.translation import gettext as _

from library.admin.review.cards import cards
from library.admin.shell import inputs
from library.admin.shell.once import key_of
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.models import MAIN, Document, Scheme
from library.models.review import SEAT_LENGTH
from library.services.accounts.roles import Role
from library.services.base import submissions
from library.services.documents import document_counts
from library.services.review import review_desk
from library.services.review.review_desk import Receipt
from library.services.review.review_queue import QUEUES, all_queues
from library.services.review.review_selection import Count, Selection
from library.services.topics.schemes import all_schemes, scheme_named
from library.services.topics.topic_node import TopicNode
from library.services.topics.topic_tree import current_tree

_FEW_TOPICS = 30
AT_HAND = 3  # the document on the desk, and those that are ready behind it
ANY_SCHEME = "*"  # in an address; no scheme can have this name


def selection_of(query: QueryDict) -> Selection:
    """The tab, scheme, language and order in the page's address."""
    name, slug = query.get("queue", ""), query.get("scheme")
    schemes = all_schemes() if slug == ANY_SCHEME else [scheme_named(slug)]
    return Selection(name if name in QUEUES else "review", schemes, query.get("language", ""), query.get("order", ""))


def seat_of(request: Request) -> str:
    """A desk names its own, so that each tab has one. "Accept many" has the browser's."""
    return request.POST.get("seat", "")[:SEAT_LENGTH] or request.session.setdefault("seat", secrets.token_hex(16))


def clear_desk(request: Request) -> None:
    """Let go of the documents that "Accept many" last showed, and those of a desk that is just being left."""
    review_desk.release(request.session.pop("many", []), seat_of(request))
    if (left := request.COOKIES.get("left_seat", "")).isalnum():
        review_desk.vacate(left)


def _once(request: Request, take_step: Callable[[], Any]) -> Any:
    """A step whose answer was lost on the way is sent again under the same name, and gets the same answer."""
    name = request.POST.get("step")
    return submissions.once(key_of(request, request.path, name), take_step) if name else take_step()


def signed(request: Request, queue: str, receipts: Sequence[Receipt]) -> str:
    """Only the librarian who made a decision can undo it, and only to the state that it replaced."""
    return signing.dumps([queue, list(map(astuple, receipts))], salt=f"receipt {request.user.pk}", compress=True)


def undo_signed(request: Request) -> list[int]:
    try:
        queue, receipts = signing.loads(request.POST.get("receipt", ""), salt=f"receipt {request.user.pk}")
    except signing.BadSignature:
        raise inputs.incomplete() from None
    return review_desk.undo(all_queues()[queue], [Receipt(*receipt) for receipt in receipts], request.user)


def _slug(selection: Selection) -> str:
    """As an address names its scheme."""
    first, *others = selection.schemes
    return ANY_SCHEME if others else "" if first.is_main else first.slug


def _badge(count: Count) -> str:
    return intcomma(count.documents) + ("" if count.exact else "+")


def _scheme_tabs(selection: Selection, schemes: Sequence[Scheme], *, with_any: bool = True) -> list[dict[str, str]]:
    """The same queue in each scheme. A library with one scheme has no such tabs."""
    if len(schemes) == 1 or not selection.queue.is_per_scheme:
        return []
    whole = selection if len(selection.schemes) > 1 else replace(selection, schemes=schemes)
    tabs = [
        {"slug": "" if scheme.is_main else scheme.slug, "name": scheme.name, "badge": intcomma(whole.sizes[scheme.pk])}
        for scheme in schemes
    ]
    return [*tabs, {"slug": ANY_SCHEME, "name": _("Any scheme"), "badge": _badge(whole.count())}] if with_any else tabs


def frame(selection: Selection, *, many: bool = False) -> dict[str, Any]:
    """What the tabs and filters above the desk show."""
    schemes, tabs = all_schemes(), [replace(selection, name=name) for name in QUEUES]
    counts = [(tab, tab.count()) for tab in tabs]
    # Few libraries ever have a document to refine.
    shown = [
        (tab, count) for tab, count in counts if count.documents or tab.name != "refine" or selection.name == "refine"
    ]
    return {
        "selection": selection,
        "many": many,
        "slug": _slug(selection),
        "schemes": schemes,
        "tabs": [(tab.name, tab.queue.title, _badge(count)) for tab, count in shown],
        "scheme_tabs": _scheme_tabs(selection, schemes, with_any=not many),
        "languages": sorted({*document_counts.languages(), selection.language} - {""}),
    }


@page("review/", "review", Role.LIBRARIAN)
def show_desk(request: Request) -> HttpResponse:
    clear_desk(request)
    selection = selection_of(request.GET)
    context = frame(selection) | _branches(selection, inputs.numbers(request.GET, "branch"))
    return show(request, "library/review/desk.html", _("Review desk"), context)


def _branches(selection: Selection, asked: list[int]) -> dict[str, Any]:
    """Suggestions can be held to a branch in a scheme that is large and has a hierarchy."""
    if len(selection.schemes) > 1 or not selection.queue.is_per_scheme:
        return {}
    tree = current_tree(selection.schemes[0].pk)
    branch, nested = tree.live_ids(asked), tree.total(_is_subtopic)
    return {"branch": branch, "has_branches": branch or (nested and tree.live_count() > _FEW_TOPICS)}


def _is_subtopic(topic: TopicNode) -> bool:
    return bool(topic.parent_id and not topic.retired_at)


@page("review/next/", "review_next", Role.LIBRARIAN, methods=["POST"])
def hand_out(request: Request) -> JsonResponse:
    """Renews the holds on the documents `at_hand`, and adds to them. Those that were `passed` are not offered."""
    selection, seat = selection_of(request.GET), seat_of(request)
    at_hand, passed = inputs.numbers(request.POST, "at_hand"), inputs.numbers(request.POST, "passed")
    waiting = selection.still_waiting([*at_hand, *passed])
    kept = review_desk.hold(waiting.intersection(at_hand), seat)
    lost = [key for key in at_hand if key not in kept]
    review_desk.release([*passed, *lost], seat)
    count, schemes = selection.count(), all_schemes()
    # Looking for more than there are would read the whole queue.
    handed = selection.hand_out(seat, max(0, min(AT_HAND, count.documents) - len(kept)), [*at_hand, *passed])
    return JsonResponse(
        {
            "cards": cards(request, selection, schemes, handed),
            "lost": lost,
            "waiting": count.documents,
            "skipped": len(waiting.intersection(passed)),
            "badge": _badge(count),
            "scheme_badges": {tab["slug"]: tab["badge"] for tab in _scheme_tabs(selection, schemes)},
        }
    )


@page("review/decide/", "review_decide", Role.LIBRARIAN, methods=["POST"])
def decide(request: Request) -> JsonResponse:
    return JsonResponse({"receipt": _once(request, lambda: _decide(request))})


def _decide(request: Request) -> str:
    selection, form = selection_of(request.GET), request.POST
    chosen = {scheme.pk: inputs.numbers(form, f"chosen-{scheme.pk}") for scheme in all_schemes()}
    chosen[MAIN] += inputs.numbers(form, "chosen")  # what is no topic: the earlier one of a pair
    receipt = review_desk.decide(
        selection.queue,
        inputs.number(form, "document"),
        inputs.number(form, "revision"),
        form.get("action", ""),
        chosen.pop(selection.queue.scheme_id),
        request.user,
        chosen,
    )
    return signed(request, selection.name, [receipt])


@page("review/undo/", "review_undo", Role.LIBRARIAN, methods=["POST"])
def undo(request: Request) -> JsonResponse:
    selection, restored = selection_of(request.GET), _once(request, lambda: undo_signed(request))
    review_desk.hold(restored, seat_of(request))
    documents = Document.objects.named().filter(pk__in=selection.still_waiting(restored))
    return JsonResponse({"cards": cards(request, selection, all_schemes(), list(documents))})


@page("review/leave/", "review_leave", Role.LIBRARIAN, methods=["POST"])
def leave(request: Request) -> JsonResponse:
    review_desk.release(inputs.numbers(request.POST, "at_hand"), seat_of(request))
    return JsonResponse({})
