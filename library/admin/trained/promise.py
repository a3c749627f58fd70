"""The settings page, and the two steps that follow a tightening."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.text import format_lazy
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from library.admin.shell import inputs
from library.admin.shell.edit_form import EditForm, saved_under
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import back, show
from library.models import Preferences, Scheme
from library.services.accounts.roles import Role
from library.services.base import locks
from library.services.promise import preferences, spot_checks, tightening
from library.services.promise.promise_state import Standing, standings


class PercentField(forms.FloatField):
    """A share, written as a percentage."""

    def prepare_value(self, value: Any) -> Any:
        return f"{100 * value:g}" if isinstance(value, float) else value

    def clean(self, value: Any) -> float:
        return round(super().clean(value) / 100, 8)


def target_field() -> PercentField:
    return PercentField(
        label=gettext_lazy("Target precision (%)"),
        min_value=50,
        max_value=99.9,
        help_text=gettext_lazy(
            "How many of the automatic filings must be right. A higher target leaves more to review. "
            "Documents that are already archived stay where they are."
        ),
    )


class SettingsForm(EditForm):
    target_precision = target_field()
    spot_check_share = PercentField(
        label=gettext_lazy("Spot checks (%)"),
        min_value=0,
        max_value=100,
        help_text=format_lazy(
            gettext_lazy(
                "The share of automatic filings that is drawn for a person to check. More are drawn at first and "
                "after a large import. At most {most} wait in a language. With 0, nothing tells you if filing "
                "gets worse."
            ),
            most=spot_checks.MOST_OPEN,
        ),
    )
    retrain_automatically = forms.BooleanField(
        label=gettext_lazy("Retrain automatically"),
        required=False,
        help_text=gettext_lazy("When labels or seed words change. A clearly worse model is not put to use."),
    )


@page("settings/", "settings", Role.ADMINISTRATOR, methods=["GET", "POST"])
@saved_under(lambda: locks.take(locks.Lock.MODELS))
def settings(request: Request) -> HttpResponse:
    current, scheme = Preferences.current(), inputs.scheme(request)
    form = SettingsForm(inputs.posted(request), initial={**vars(current), "target_precision": scheme.target_precision})
    if form.is_valid():
        preferences.change(**form.cleaned_data, scheme_id=scheme.pk)
        messages.success(request, _("The settings were saved."))
        return redirect(scheme.address(reverse("admin:settings")))
    languages = standings(scheme.pk)
    trained = [standing for standing in languages if standing.model]
    context = {
        "form": form,
        "preferences": current,
        "scheme": scheme,
        "several_schemes": Scheme.objects.count() > 1,
        "usual_target": Scheme().target_precision,
        "standings": languages,
        "trained": trained,
        "trade": _trade(trained),
    }
    return show(request, "library/settings.html", _("Settings"), context)


def _trade(trained: Sequence[Standing]) -> list[tuple[float, list[dict[str, Any] | None]]]:
    """A row for each target, the library's own among them, with a cell for each language."""
    models = [standing.model for standing in trained if standing.model]
    columns = [{cell["target"]: cell for cell in (*model.trade_off, model.planned)} for model in models]
    targets = sorted({target for column in columns for target in column})
    return [(target, [column.get(target) for column in columns]) for target in targets]


@page("promise/<slug:language>/recall/", "promise_recall", Role.LIBRARIAN, methods=["POST"])
def recall(request: Request, language: str) -> HttpResponse:
    tightening.request_recall(language, request.user, inputs.scheme(request).pk)
    messages.success(request, _("The affected filings are being sent to review."))
    return back(request)


@page("promise/<slug:language>/lift/", "promise_lift", Role.ADMINISTRATOR, methods=["POST"])
def lift(request: Request, language: str) -> HttpResponse:
    tightening.lift(language, request.user, inputs.scheme(request).pk)
    messages.success(request, _("The tightening was lifted. Spot checks start a new round."))
    return back(request)
