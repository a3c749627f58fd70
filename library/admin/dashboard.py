"""The first page: what came in, what waits, what failed, and whether the library keeps its promise."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from library.admin.shell import inputs
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.admin.trained.encoder import where_it_would_help
from library.admin.upkeep.jobs import described
from library.models import UNFINISHED, Filing, Job, JobStatus, Preferences, Reason, Status
from library.services import dashboard
from library.services.accounts.roles import Role, has_role
from library.services.backups import backup_schedule
from library.services.base import health
from library.services.dashboard import Day, Stock
from library.services.documents import unknown_headings
from library.services.proposals import describing, grouping
from library.services.topics.schemes import all_schemes

Context = dict[str, Any]
JOBS_SHOWN = 5
CHART_HEIGHT = 100
CHARTED = (Status.ARCHIVED, Status.REVIEW, Status.PENDING, Status.FAILED)


@dataclass(frozen=True)
class Card:
    template: str  # in library/dashboard/
    context: Callable[[Stock], Context | None]  # None leaves the card out
    place: str  # "top", "main" or "side"
    several_schemes: bool = False  # only a library that has several shows it


def _notices(stock: Stock) -> Context:
    return {"problems": health.check().problems, "preferences": Preferences.current()}


def _first_steps(stock: Stock) -> Context | None:
    if any(state.model for state in dashboard.languages(stock)):
        return None
    return {"can_propose": bool(grouping.waiting_counts(stock.scheme.pk))}


def _proposals(stock: Stock) -> Context | None:
    """Until the first model, the first steps lead there."""
    count = describing.open_counts(stock.scheme.pk).total() if stock.waiting else 0
    unfitting = stock.reason[Reason.OFF_TOPIC] + stock.reason[Reason.NO_MODEL]
    return {"count": count} if (count or unfitting >= grouping.FEWEST) and _first_steps(stock) is None else None


def _promise(stock: Stock) -> Context | None:
    states = [
        (state, stock.standings[state.code].promise)
        for state in dashboard.languages(stock)
        if state.code in stock.standings
    ]
    return {"languages": states, "target": stock.scheme.target_precision} if states else None


def _spot_checks(stock: Stock) -> Context | None:
    checked = [
        standing
        for standing in stock.standings.values()
        if standing.open_checks or standing.earlier_measure or (standing.measure and standing.measure.checked)
    ]
    if not (checked or stock.filing[Filing.AUTOMATIC]):
        return None
    waiting = sum(standing.open_checks for standing in checked)
    return {"standings": checked, "waiting": waiting, "share": Preferences.current().spot_check_share}


def _arrivals(stock: Stock) -> Context | None:
    if not stock.total:
        return None
    days = dashboard.arrivals()
    most = max(day.total for day in days)
    return {
        "days": [(day, _stacked(day, most)) for day in days],
        "today": days[-1].total,
        "total": sum(day.total for day in days),
        "statuses": CHARTED,
        "documents": dashboard.latest(),
    }


def _stacked(day: Day, most: int) -> list[Context]:
    """The parts of a day's column. Even one document can be seen."""
    parts, top = [], CHART_HEIGHT
    for status in CHARTED:
        if count := day.status[status]:
            height = max(2, (CHART_HEIGHT - 6) * count // most)
            top -= height
            parts.append({"status": status, "count": count, "top": top, "height": height})
    return parts


def _waiting(stock: Stock) -> Context | None:
    return {} if stock.waiting else None


def _unknown_headings(stock: Stock) -> Context | None:
    waiting = unknown_headings.waiting().filter(scheme=stock.scheme, document__trashed_at=None)
    return {} if waiting.exists() else None


def _failures(stock: Stock) -> Context | None:
    return {"documents": dashboard.latest(Status.FAILED, 4)} if stock.status[Status.FAILED] else None


def _work(stock: Stock) -> Context:
    jobs = Job.objects.defer("result")
    shown = list(jobs.filter(status__in=UNFINISHED).order_by("-status", "id")[:JOBS_SHOWN])
    shown += [job for job in jobs.order_by("-id")[:JOBS_SHOWN] if job.status == JobStatus.FAILED][:2]
    return {"jobs": described(shown), "health": health.check()}


CARDS = [
    Card("notices.html", _notices, "top"),
    Card("trust.html", lambda stock: {}, "top"),
    Card("tabs.html", lambda stock: {}, "top", several_schemes=True),
    Card("totals.html", lambda stock: {} if stock.total else None, "top"),
    Card("first_steps.html", _first_steps, "main"),
    Card("promise.html", _promise, "main"),
    Card("spot_checks.html", _spot_checks, "main"),
    Card("schemes.html", lambda stock: {}, "main", several_schemes=True),
    Card("arrivals.html", _arrivals, "main"),
    Card("waiting.html", _waiting, "side"),
    Card("proposals.html", _proposals, "side"),
    Card("encoder.html", where_it_would_help, "side"),
    Card("unknown_headings.html", _unknown_headings, "side"),
    Card("failures.html", _failures, "side"),
    Card("backups.html", lambda stock: {"standing": backup_schedule.standing()} if stock.total else None, "side"),
    Card("work.html", _work, "side"),
]


@page("", "index", Role.READER)
def show_dashboard(request: Request) -> HttpResponse:
    if not has_role(request.user, Role.LIBRARIAN):
        return redirect("admin:documents")
    stocks = {scheme: dashboard.stock(scheme) for scheme in all_schemes()}
    stock, several = stocks[inputs.scheme(request)], len(stocks) > 1
    shared = {
        "stock": stock,
        "scheme": stock.scheme,
        "stocks": stocks.values(),
        "several_schemes": several,
        "is_administrator": has_role(request.user, Role.ADMINISTRATOR),
    }
    places: dict[str, list[str]] = {"top": [], "main": [], "side": []}
    for card in CARDS:
        if (several or not card.several_schemes) and (context := card.context(stock)) is not None:
            places[card.place].append(render_to_string(f"library/dashboard/{card.template}", shared | context, request))
    return show(request, "library/dashboard.html", _("Dashboard"), places)
