"""The headings that controlled schemes do not know: mapping, accepting or dismissing each for all its records."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _

from library.admin.shell import inputs
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import back, show
from library.models import Document, Scheme
from library.services.accounts.roles import Role
from library.services.base.errors import LibraryError
from library.services.documents import heading_lists, unknown_headings
from library.services.documents.unknown_headings import Settled

PAGE_SIZE = 50


def schemes_with_headings() -> list[tuple[Scheme, int, str]]:
    """For the way here: each scheme that has unknown headings or decisions on them, how many wait, and its address."""
    counts, address = heading_lists.counts_by_scheme(), reverse("admin:unknown_headings")
    return [(scheme, counts[scheme.pk], scheme.address(address)) for scheme in Scheme.objects.filter(pk__in=counts)]


@page("imports/headings/", "unknown_headings", Role.LIBRARIAN)
def heading_list(request: Request) -> HttpResponse:
    scheme = inputs.scheme(request)
    titles = {"waiting": _("Waiting"), "mapped": _("Mapped"), "dismissed": _("Dismissed")}
    state = request.GET["state"] if request.GET.get("state") in titles else "waiting"
    shown = inputs.page_of(request, heading_lists.in_state(state, scheme.pk), PAGE_SIZE)
    context = {
        "scheme": scheme,
        "state": state,
        "tabs": [(key, title, scheme.address(f"{request.path}?state={key}")) for key, title in titles.items()],
        "page_obj": shown,
        "headings": heading_lists.listed(shown),
    }
    return show(request, "library/unknown_headings.html", _("Unknown headings"), context)


@page("imports/headings/<uuid:key>/", "unknown_heading", Role.LIBRARIAN, methods=["GET", "POST"])
def one_heading(request: Request, key: UUID) -> HttpResponse:
    if request.method == "POST":
        return _decide(request, key)
    uses = unknown_headings.on_records().filter(key=key)
    if not (found := heading_lists.listed(heading_lists.counted(uses))):
        messages.info(request, _("No record has this unknown heading any more. It may have been settled just now."))
        return redirect("admin:unknown_headings")
    documents = Document.objects.live().named().filter(pk__in=uses.values("document")).order_by("id")
    context = {
        "heading": found[0],
        "scheme": (scheme := Scheme.objects.get(pk=found[0].scheme_id)),
        "list_address": scheme.address(reverse("admin:unknown_headings")),
        "page_obj": inputs.page_of(request, documents, PAGE_SIZE),
    }
    return show(request, "library/unknown_heading.html", found[0].name, context)


def _decide(request: Request, key: UUID) -> HttpResponse:
    match request.POST.get("action"):
        case "map":
            if not (topic := inputs.optional_number(request.POST, "topic")):
                raise LibraryError(_("Choose the topic that the heading means."))
            _tell(request, unknown_headings.map_to(key, topic, request.user))
        case "accept":
            _tell(request, unknown_headings.accept(key, request.user))
        case "dismiss":
            unknown_headings.dismiss(key)
            messages.success(request, _("The heading was dismissed. It stays on its records, and gives no topic."))
        case "forget":
            unknown_headings.forget(key)
            messages.success(request, _("The decision was taken back. Documents keep the topics that they were given."))
        case _:
            raise inputs.incomplete()
    if "from_list" in request.POST:
        return back(request)
    return redirect(inputs.scheme(request).address(reverse("admin:unknown_headings")))


def _tell(request: Request, settled: Settled) -> None:
    sentences = [_("Documents that were given the topic: %(count)d.") % {"count": settled.labelled}]
    if settled.kept:
        kept = _("Documents that keep the topics which a librarian has chosen for them: %(count)d.")
        sentences.append(kept % {"count": settled.kept})
    if settled.left:
        sentences.append(_("The others follow shortly."))
    messages.success(request, " ".join(sentences))
