"""The review desk. Its script asks for documents ahead of time, and sends decisions without waiting."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from typing import Any

from django.core import signing
from django.db.models import QuerySet
from django.http import HttpResponse, JsonResponse, QueryDict
from django.utils.translation import gettext as _

from library.admin.review.cards import cards
from library.admin.shell import inputs
from library.admin.shell.once import key_of
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.models import Document
from library.models.review import SEAT_LENGTH
from library.services.accounts.roles import Role
from library.services.base import submissions
from library.services.documents import document_counts
from library.services.review import review_desk
from library.services.review.review_desk import Receipt
from library.services.review.review_queue import ReviewQueue, all_queues

AT_HAND = 3  # the document on the desk, and those that are ready behind it


@dataclass(frozen=True)
class Selection:
    """The tab, language and order in the page's address."""

    name: str
    language: str
    order: str

    @classmethod
    def of(cls, query: QueryDict) -> "Selection":
        queues = all_queues()
        name = query["queue"] if query.get("queue") in queues else next(iter(queues))
        orders = queues[str(name)].orders
        order = query["order"] if query.get("order") in orders else next(iter(orders))
        return cls(str(name), query.get("language", ""), str(order))

    @property
    def queue(self) -> ReviewQueue:
        return all_queues()[self.name]

    def documents(self) -> QuerySet[Document]:
        return self.queue.in_language(self.language).named().order_by(*self.queue.orders[self.order].fields)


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
    return signing.dumps([queue, list(map(astuple, receipts))], salt=f"undo {request.user.pk}", compress=True)


def undo_signed(request: Request) -> list[int]:
    try:
        queue, receipts = signing.loads(request.POST.get("receipt", ""), salt=f"undo {request.user.pk}")
    except signing.BadSignature:
        raise inputs.incomplete() from None
    return review_desk.undo(all_queues()[queue], [Receipt(*receipt) for receipt in receipts], request.user)


def frame(selection: Selection) -> dict[str, Any]:
    """What the tabs and filters above the desk show."""
    return {
        "selection": selection,
        "tabs": [(name, queue.title, queue.count(selection.language)) for name, queue in all_queues().items()],
        "languages": sorted({*document_counts.languages(), selection.language} - {""}),
    }


@page("review/", "review", Role.LIBRARIAN)
def show_desk(request: Request) -> HttpResponse:
    clear_desk(request)
    return show(request, "library/review/desk.html", _("Review desk"), frame(Selection.of(request.GET)))


@page("review/next/", "review_next", Role.LIBRARIAN, methods=["POST"])
def hand_out(request: Request) -> JsonResponse:
    """Renews the holds on the documents `at_hand`, and adds to them. Those that were `passed` are not offered."""
    selection, seat = Selection.of(request.GET), seat_of(request)
    at_hand, passed = inputs.numbers(request.POST, "at_hand"), inputs.numbers(request.POST, "passed")
    still_waiting = selection.documents().filter(pk__in=at_hand).values_list("pk", flat=True)
    kept = review_desk.hold(list(still_waiting), seat)
    lost = [key for key in at_hand if key not in kept]
    review_desk.release([*passed, *lost], seat)
    waiting = selection.queue.count(selection.language)
    # An empty desk asks every few seconds, and looking for what is not there reads the whole queue.
    wanted = max(0, min(AT_HAND, waiting) - len(kept))
    handed = review_desk.hand_out(selection.documents(), seat, wanted, [*at_hand, *passed])
    return JsonResponse(
        {
            "cards": cards(request, selection.queue, handed),
            "lost": lost,
            "waiting": waiting,
            "skipped": selection.documents().filter(pk__in=passed).count(),
        }
    )


@page("review/decide/", "review_decide", Role.LIBRARIAN, methods=["POST"])
def decide(request: Request) -> JsonResponse:
    return JsonResponse({"receipt": _once(request, lambda: _decide(request))})


def _decide(request: Request) -> str:
    selection, form = Selection.of(request.GET), request.POST
    receipt = review_desk.decide(
        selection.queue,
        inputs.number(form, "document"),
        inputs.number(form, "revision"),
        form.get("action", ""),
        inputs.numbers(form, "chosen"),
        request.user,
    )
    return signed(request, selection.name, [receipt])


@page("review/undo/", "review_undo", Role.LIBRARIAN, methods=["POST"])
def undo(request: Request) -> JsonResponse:
    selection, restored = Selection.of(request.GET), _once(request, lambda: undo_signed(request))
    review_desk.hold(restored, seat_of(request))
    return JsonResponse({"cards": cards(request, selection.queue, list(selection.documents().filter(pk__in=restored)))})


@page("review/leave/", "review_leave", Role.LIBRARIAN, methods=["POST"])
def leave(request: Request) -> JsonResponse:
    review_desk.release(inputs.numbers(request.POST, "at_hand"), seat_of(request))
    return JsonResponse({})
