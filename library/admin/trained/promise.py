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

from classifier.model.policy import Policy
from library.admin.documents.access_fields import access_field
from library.admin.shell import inputs
from library.admin.shell.edit_form import EditForm, saved_under
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import back, show
from library.models import Kind, Preferences, Scheme
from library.services.accounts.roles import Role
from library.services.documents.scheme_kind import kind_of, kind_of_labels
from library.services.promise import model_versions, preferences, scheme_editing, spot_checks, tightening
from library.services.promise.promise_state import Standing, standings
from library.services.topics.topic_tree import current_tree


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


def kind_field(scheme: Scheme | None = None) -> forms.ChoiceField:
    unset = _("As its labels show: %(kind)s") % {"kind": kind_of_labels(scheme).label} if scheme else None
    return forms.ChoiceField(
        label=gettext_lazy("Kind"),
        required=False,
        choices=[("", unset or gettext_lazy("As its labels show")), *Kind.choices],
        help_text=gettext_lazy(
            "With classes, a document has one or a few topics, and is filed when all are sure. "
            "With subjects, it has several, and gets those that are sure. A change trains the models again."
        ),
    )


def level_field() -> forms.IntegerField:
    return forms.IntegerField(
        label=gettext_lazy("File at a broader class, up to level"),
        required=False,
        min_value=1,
        max_value=64,
        help_text=gettext_lazy(
            "A document that is unsure at its class is then filed at the deepest broader class that meets the target, "
            "and can be refined later. Level 1 is the top: in Dewey, one digit. Leave it empty to review them instead."
        ),
    )


class SettingsForm(EditForm):
    target_precision = target_field()
    chosen_kind = kind_field()
    shallowest_level = level_field()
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
    default_access = access_field(
        label=gettext_lazy("Access of arrivals"),
        help_text=gettext_lazy("Who may see a new document once it is archived, unless its record says otherwise."),
    )

    def clean_default_access(self) -> str:
        return self.cleaned_data["default_access"] or self.initial["default_access"]


@page("settings/", "settings", Role.ADMINISTRATOR, methods=["GET", "POST"])
@saved_under(scheme_editing.lock)
def settings(request: Request) -> HttpResponse:
    current, scheme = Preferences.current(), inputs.scheme(request)
    kind = kind_of(scheme)
    form = SettingsForm(inputs.posted(request), initial={**vars(current), **vars(scheme)})
    _fit_to_scheme(form, scheme, kind)
    if form.is_valid():
        values = dict(form.cleaned_data)
        own = {name: values.pop(name) for name in ("chosen_kind", "shallowest_level") if name in values}
        preferences.change(**values, scheme_id=scheme.pk)
        if any(getattr(scheme, name) != value for name, value in own.items()):
            scheme_editing.change(scheme.pk, **own)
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
        "of_subjects": kind == Kind.SUBJECTS,
    }
    return show(request, "library/settings.html", _("Settings"), context)


def _fit_to_scheme(form: SettingsForm, scheme: Scheme, kind: Kind) -> None:
    """A flat list of classes needs neither a kind nor a level."""
    tree = current_tree(scheme.pk)
    has_levels = tree.has_levels()
    if not (scheme.shallowest_level or (has_levels and kind == Kind.CLASSES)):
        del form.fields["shallowest_level"]
    if has_levels or scheme.chosen_kind or scheme.shallowest_level or kind == Kind.SUBJECTS:
        form.fields["chosen_kind"] = kind_field(scheme)
    else:
        del form.fields["chosen_kind"]


def _trade(trained: Sequence[Standing]) -> list[tuple[float, list[dict[str, Any] | None]]]:
    """A row for each target, the library's own among them, with a cell for each language."""
    models = [standing.model for standing in trained if standing.model]
    cells = [(*model.trade_off, model_versions.traded(Policy.from_json(model.planned))) for model in models]
    columns = [{cell["target"]: cell for cell in own} for own in cells]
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
