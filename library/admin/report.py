"""The report of a period, with its charts and its CSV files."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from typing import Any

from django import forms
from django.http import HttpResponseBase
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from library.admin.shell import inputs
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.models import Scheme, Status
from library.services.accounts.roles import Role
from library.services.base.errors import LibraryError
from library.services.reports import counting, tables
from library.services.reports.counting import FILERS, Figures, Report
from library.services.reports.periods import Period, Unit, period_of
from library.web import downloads

_COLUMN = 10  # wide, with the gaps beside it


class PeriodForm(forms.Form):
    def __init__(self, data: Mapping[str, Any]) -> None:
        usual = period_of()
        super().__init__({name: data.get(name) for name in ("from", "to", "by")})
        if not (data.get("from") or data.get("to")):
            self.data = {**self.data, "from": usual.first, "to": usual.last}
        for name, label in (("from", _("First day")), ("to", _("Last day"))):
            box = forms.DateInput({"type": "date"}, format="%Y-%m-%d")
            self.fields[name] = forms.DateField(label=label, required=False, widget=box, input_formats=["%Y-%m-%d"])
        units = [("", _("To fit")), *Unit.choices]
        self.fields["by"] = forms.ChoiceField(label=_("Steps"), required=False, choices=units)

    def clean(self) -> None:
        try:
            self.period: Period = period_of(*(self.cleaned_data.get(name) for name in self.fields))  # type: ignore[arg-type]
        except LibraryError as refusal:
            raise forms.ValidationError(str(refusal)) from None


@page("report/", "report", Role.LIBRARIAN)
def show_report(request: Request) -> HttpResponseBase:
    scheme, form, table = inputs.scheme(request), PeriodForm(request.GET), request.GET.get("table")
    if table and table not in tables.COLUMNS:
        raise inputs.incomplete()
    context = {"scheme": scheme, "form": form, "periods": _usual_periods(scheme), "filers": FILERS}
    if not form.is_valid():
        return show(request, "library/report/page.html", _("Report"), context, status=400)
    report = counting.report(form.period, scheme.pk)
    if table:
        return downloads.table_of(report, table)
    return show(request, "library/report/page.html", _("Report"), context | _shown(report))


def _usual_periods(scheme: Scheme) -> list[tuple[str, str]]:
    today = timezone.localdate()
    month_end = today.replace(day=1) - timedelta(days=1)
    periods = {
        _("Last month"): (month_end.replace(day=1), month_end),
        _("This year"): (date(today.year, 1, 1), today),
        _("Last year"): (date(today.year - 1, 1, 1), date(today.year - 1, 12, 31)),
    }
    return [(label, scheme.address(f"?from={first}&to={last}")) for label, (first, last) in periods.items()]


def _shown(report: Report) -> dict[str, Any]:
    steps = [(_name_of(step, report.unit), step) for step in report.steps]
    statuses = {status.value: status.label for status in Status if status != Status.TRASHED}
    return {
        "report": report,
        "steps": steps,
        "filed": report.total.filed.total(),
        "languages": report.total.language.most_common(),
        "arrivals": _chart(steps, statuses, lambda step: step.status),
        "filings": _chart(steps, FILERS, lambda step: step.filed),
        "savings": _chart(
            steps,
            {"saved": _("Reviews saved"), "checked": _("Checked after a model")},
            lambda step: {"saved": step.reviews_saved, "checked": step.reviewed_later},
        ),
        "checks": _chart(
            steps,
            {"right": _("The model was right"), "wrong": _("The model was wrong")},
            lambda step: {"right": step.right, "wrong": step.checked - step.right},
        ),
    }


def _name_of(step: Figures, unit: Unit) -> str:
    if unit == Unit.WEEK:
        return f"{date_format(step.first, 'MONTH_DAY_FORMAT')} – {date_format(step.last)}"
    return date_format(step.first, {Unit.DAY: "DATE_FORMAT", Unit.MONTH: "YEAR_MONTH_FORMAT", Unit.YEAR: "Y"}[unit])


def _chart(
    steps: Sequence[tuple[str, Figures]], labels: Mapping[str, Any], counts_of: Callable[[Figures], Mapping[str, int]]
) -> dict[str, Any]:
    """Its measures are text, which a template would otherwise write with the language's decimal comma."""
    counts = [counts_of(step) for _name, step in steps]
    most, columns = max(sum(own.values()) for own in counts), []
    for place, ((title, _step), own) in enumerate(zip(steps, counts, strict=True)):
        parts, above = [], most
        for name in (name for name in labels if own[name]):
            above -= own[name]
            parts.append({"name": name, "top": f"{100 * above / most:.2f}", "height": f"{100 * own[name] / most:.2f}"})
            title += f"\n{labels[name]}: {own[name]}"
        if parts:
            columns.append({"left": str(place * _COLUMN + 1), "title": title, "parts": parts})
    legend = [(name, label, sum(own[name] for own in counts)) for name, label in labels.items()]
    return {"most": most, "width": str(len(steps) * _COLUMN), "columns": columns, "legend": legend}
