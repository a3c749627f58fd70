"""The proposed topics: their map, and renaming, joining, splitting, dropping and accepting them."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import get_language, ngettext
from django.utils.translation import gettext as _

from classifier.proposals.closeness import lay_out, links
from library.admin.shell import inputs
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.admin.upkeep.jobs import described
from library.models import UNFINISHED, Grouping, JobStatus, ProposalState, ProposedTopic, Scheme
from library.services.accounts.roles import Role
from library.services.base.errors import LibraryError
from library.services.proposals import deciding, describing, grouping
from library.services.topics.topic_tree import current_tree

PAGE_SIZE = 50
_COLUMNS, _COLUMN_WIDTH, _ROW_HEIGHT = 7, 140, 96
_SMALLEST_RADIUS, _LARGEST_RADIUS = 6, 26


def _address(scheme: Scheme, language: str) -> str:
    return scheme.address(reverse("admin:proposals", query={"language": language} if language else None))


@page("topics/proposed/", "proposals", Role.LIBRARIAN, methods=["GET", "POST"])
def proposal_list(request: Request) -> HttpResponse:
    scheme = inputs.scheme(request)
    if request.method == "POST":
        return redirect(_act(request, scheme) or _address(scheme, request.POST.get("language", "")))
    waiting, counts = grouping.waiting_counts(scheme.pk), describing.open_counts(scheme.pk)
    languages = list(dict.fromkeys([*counts, *waiting]))
    asked = request.GET.get("language")
    language = asked if asked in languages else next(iter(languages), "")
    recent = list(grouping.jobs_of(language, scheme.pk)[:5])
    rows = describing.described(describing.listed(ProposalState.OPEN, language, scheme.pk))
    tree, usual = current_tree(scheme.pk), describing.usual_suggestions(rows, scheme.pk)
    names = {key: tree.name(topic, get_language()) for key, topic in usual.items()}
    context = {
        "scheme": scheme,
        "language": language,
        "tabs": [(code, counts[code], _address(scheme, code)) for code in languages],
        "waiting": waiting[language],
        "fewest": grouping.FEWEST,
        "grouping": Grouping.objects.filter(scheme=scheme, language=language).first(),
        "jobs": described(job for job in recent if job.status in UNFINISHED),
        "failure": recent[0].error if recent and recent[0].status == JobStatus.FAILED else "",
        "rows": rows,
        "cards": [(row, names.get(row.proposal.pk)) for row in rows],
        "map": _map([row.proposal for row in rows]) if len(rows) > 2 else None,
        "dropped": describing.listed(ProposalState.DROPPED, language, scheme.pk).only("name", "size"),
    }
    return show(request, "library/proposals/list.html", _("Proposed topics"), context)


def _act(request: Request, scheme: Scheme) -> str | None:
    """Returns where to go next, if that is elsewhere. A card's button names its proposal, as in `drop:7`."""
    form = request.POST
    action, _colon, own = form.get("action", "").partition(":")
    ids = inputs.to_numbers(own) or inputs.numbers(form, "ticked")
    _save_names(request)
    if action in ("accept", "drop", "restore", "split") and not ids:
        raise LibraryError(_("Tick the proposals first."))
    match action:
        case "propose":
            grouping.request(form.get("language", ""), request.user, scheme.pk)
        case "rename":
            messages.success(request, _("The names were saved."))
        case "join":
            whole = deciding.join(ids)
            messages.success(request, _("They were joined as “%(name)s”.") % {"name": whole.name})
        case "split":
            deciding.split(ids[0], request.user)
        case "drop":
            deciding.drop(ids)
        case "restore":
            deciding.restore(ids)
        case "accept":
            _tell(request, deciding.accept(ids))
            if not (left := describing.open_counts(scheme.pk)):
                return scheme.address(reverse("admin:review"))
            if form.get("language") not in left:
                return _address(scheme, "")
        case _:
            raise inputs.incomplete()
    return None


def _save_names(request: Request) -> None:
    """Any button keeps what was typed. A name that was left as it was shown undoes no colleague's change."""
    shown = ProposedTopic.objects.filter(pk__in=inputs.numbers(request.POST, "shown"), state=ProposalState.OPEN)
    typed = {key: request.POST.get(f"name-{key}", "") for key in shown.values_list("pk", flat=True)}
    deciding.rename(
        {key: name for key, name in typed.items() if name.strip() and name != request.POST.get(f"was-{key}")}
    )


def _tell(request: Request, accepted: Sequence[deciding.Accepted]) -> None:
    new = {own.topic.pk for own in accepted if own.is_new}
    sentences = []
    if new:
        made = ngettext("%(count)d topic was made.", "%(count)d topics were made.", len(new))
        sentences.append(made % {"count": len(new)})
    if earlier := sorted({own.topic.name for own in accepted if own.topic.pk not in new}):
        seeded = _("These topics were there already, and have more seed words now: %(names)s.")
        sentences.append(seeded % {"names": "; ".join(earlier)})
    messages.success(request, " ".join([*sentences, _("The most typical documents come first at the review desk.")]))


def _map(proposals: Sequence[ProposedTopic]) -> dict[str, Any]:
    terms, largest = [proposal.terms for proposal in proposals], max(proposal.size for proposal in proposals)
    nodes: list[dict[str, Any]] = []
    for proposal, (column, row) in zip(proposals, lay_out(terms, _COLUMNS), strict=True):
        radius = round(max(_SMALLEST_RADIUS, _LARGEST_RADIUS * math.sqrt(proposal.size / largest)))
        y = _ROW_HEIGHT * row + _LARGEST_RADIUS + 20
        lines = textwrap.wrap(proposal.name, 19, max_lines=2, placeholder="…")
        x = round(_COLUMN_WIDTH * (column + 0.5))
        nodes.append({"proposal": proposal, "x": x, "y": y, "radius": radius, "lines": lines, "below": y + radius})
    return {
        "nodes": nodes,
        "links": [(_curve(nodes[one], nodes[other]), round(1 + 7 * value, 1)) for one, other, value in links(terms)],
        "width": _COLUMNS * _COLUMN_WIDTH,
        "height": max(node["below"] for node in nodes) + 36,
    }


def _curve(one: dict[str, Any], other: dict[str, Any]) -> str:
    """Bent, since a straight line would seem to join the groups that lie on its way."""
    start, end = sorted((complex(node["x"], node["y"]) for node in (one, other)), key=lambda point: point.real)
    bend = (start + end) / 2 - 0.2j * (end - start)
    return f"M{start.real} {start.imag}Q{bend.real:.0f} {bend.imag:.0f} {end.real} {end.imag}"


@page("topics/proposed/<int:pk>/", "proposal", Role.LIBRARIAN)
def proposal_documents(request: Request, pk: int) -> HttpResponse:
    if not (proposal := ProposedTopic.objects.filter(pk=pk).first()):
        messages.info(request, _("That proposal is gone. These are the present ones."))
        return redirect("admin:proposals")
    shown = inputs.page_of(request, proposal.documents, PAGE_SIZE)
    documents = describing.telling_documents(list(shown))
    context = {
        "proposal": proposal,
        "list_address": _address(proposal.scheme, proposal.language),
        "page_obj": shown,
        "documents": [documents[key] for key in shown if key in documents],
    }
    return show(request, "library/proposals/documents.html", proposal.name, context)
