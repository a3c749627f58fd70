"""Accepting many suggestions at a time."""

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from classifier.languages import unescaped
from library.admin.review.desk import clear_desk, frame, seat_of, signed, undo_signed
from library.admin.shell import inputs
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import back, show
from library.services.accounts.roles import Role
from library.services.base.errors import LibraryError
from library.services.documents import excerpts, placements
from library.services.review import review_desk
from library.services.review.review_selection import Selection
from library.services.topics.topic_tree import current_tree

ROWS = 50
OPENING = 240  # characters of each text


@page("review/many/", "review_many", Role.LIBRARIAN, methods=["GET", "POST"])
def accept_many(request: Request) -> HttpResponse:
    if request.method == "POST":
        _accept(request)
        return redirect(request.get_full_path())
    scheme = inputs.scheme(request)
    selection, tree = Selection("review", [scheme], request.GET.get("language", "")), current_tree(scheme.pk)
    waiting = selection.queue.in_language(selection.language).named().order_by(*selection.orders["surest"].fields)
    # Asking for a confidence ends the scan of its index before the documents that no model has seen.
    waiting = waiting.filter(Q(its_confidence__isnull=False), Q(its_suggested__len__gt=0))
    topics = tree.live_ids(inputs.numbers(request.GET, "topic_id"))[:1]
    if topics:
        waiting = waiting.filter(Q(its_suggested__overlap=topics))
    clear_desk(request)
    documents = review_desk.hand_out(waiting, seat_of(request), ROWS)
    request.session["many"] = [document.pk for document in documents]
    texts = excerpts.first_characters([document.pk for document in documents], OPENING + 1)
    rows = [
        {
            "document": item,
            "placed": placed,
            "topics": suggested,
            "opening": unescaped(item.abstract) or texts.get(item.pk, ""),
        }
        for item, placed in zip(documents, placements.in_scheme(documents, scheme.pk), strict=True)
        if (suggested := tree.suggestible(placed.suggested))
    ]
    context = {"rows": rows, "topics": topics, "opening": OPENING, "receipt": request.session.pop("accepted", "")}
    context |= {**frame(selection, many=True), "scheme": scheme}
    return show(request, "library/review/many.html", _("Review desk"), context)


def _accept(request: Request) -> None:
    """Each ticked row sends its document, its revision and the topics that it showed."""
    rows = [inputs.to_numbers(row) for row in request.POST.getlist("accept")]
    if not rows:
        raise LibraryError(_("Tick the documents whose suggestions are right."))
    if any(len(row) < 3 for row in rows):
        raise inputs.incomplete()
    shown = {key: (revision, topics) for key, revision, *topics in rows}
    receipts = review_desk.accept_many(shown, request.user, inputs.scheme(request).pk)
    if receipts:
        done = ngettext("%(count)d document was filed.", "%(count)d documents were filed.", len(receipts))
        messages.success(request, done % {"count": len(receipts)})
        request.session["accepted"] = signed(request, "review", receipts)
    if left := len(rows) - len(receipts):
        changed = ngettext(
            "%(count)d document was left as it is, because somebody else changed it in the meantime.",
            "%(count)d documents were left as they are, because somebody else changed them in the meantime.",
            left,
        )
        messages.warning(request, changed % {"count": left})


@page("review/many/undo/", "review_many_undo", Role.LIBRARIAN, methods=["POST"])
def undo_many(request: Request) -> HttpResponse:
    count = len(undo_signed(request))
    undone = ngettext("%(count)d document is back in review.", "%(count)d documents are back in review.", count)
    messages.success(request, undone % {"count": count})
    return back(request, reverse("admin:review_many"))
