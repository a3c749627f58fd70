"""Comparing methods: starting a comparison, its results side by side, and one result in full."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from classifier.methods import METHODS
from library.admin.shell import inputs
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import back, show
from library.admin.trained.evaluation import matrix_asked_for
from library.admin.trained.learning import learning_of
from library.locale.stored import translated
from library.models import UNFINISHED, Comparison, ComparisonResult, Job, Kind, Scheme, TrainedModel
from library.services.accounts.roles import Role
from library.services.base import jobs
from library.services.base.errors import REFUSALS
from library.services.documents.scheme_kind import kind_of
from library.services.promise import model_versions
from library.services.promise.promise_text import describe_policy, describe_weakness
from library.services.topics.topic_tree import current_tree
from library.services.trained import figures
from library.services.trained.confusion import Confusion
from library.services.training import comparisons, training_jobs
from library.templatetags.classmark import language_title

SHOWN_TOPICS = 50
METHOD_TITLES = {
    "linear": _("the default, and the fastest"),
    "keywords": _("TextRank keywords and topic profiles"),
    "doc2vec-cnn": _("convolutional network; the slowest"),
    "doc2vec-svm": _("support vector machine"),
    "doc2vec-rf": _("random forest"),
    "doc2vec-gnb": _("Gaussian naive Bayes"),
    "doc2vec-nb": _("multinomial naive Bayes"),
    "elm": _("extreme learning machine"),
    "welm": _("the same, with weighted features"),
}
PREPROCESSING_TITLES = {
    "original": _("the words as they are written"),
    "clean": _("lower case, without stop words and numbers"),
    "lemma": _("the roots of the words"),
    "clean-lemma": _("both"),
}


class ComparisonForm(forms.Form):
    language = forms.ChoiceField(label=_("Language"))
    methods = forms.MultipleChoiceField(
        label=_("Methods"), widget=forms.CheckboxSelectMultiple, initial=list(comparisons.DEFAULT_METHODS)
    )
    preprocessings = forms.MultipleChoiceField(
        label=_("Preprocessing, for the doc2vec methods"),
        widget=forms.CheckboxSelectMultiple,
        initial=["clean-lemma"],
        required=False,
    )
    architecture = forms.ChoiceField(
        label=_("Doc2Vec architecture"),
        choices=[("dm", _("PV-DM, as published")), ("dbow", _("PV-DBOW, often more accurate"))],
    )
    folds = forms.IntegerField(
        label=_("Folds"),
        initial=comparisons.DEFAULT_FOLDS,
        min_value=2,
        max_value=comparisons.MOST_FOLDS,
        help_text=_("Each fold trains every method once more."),
    )

    def __init__(self, data: Any, languages: list[str]) -> None:
        super().__init__(data, label_suffix="")
        choices = {
            "language": [(code, language_title(code)) for code in languages],
            "methods": [(name, f"{name}: {METHOD_TITLES.get(name, '')}") for name in METHODS],
            "preprocessings": [(name, f"{name}: {title}") for name, title in PREPROCESSING_TITLES.items()],
        }
        for name, own in choices.items():
            self.fields[name].choices = own  # type: ignore[attr-defined]

    def start(self, request: Request, scheme: Scheme) -> Comparison:
        values = dict(self.cleaned_data)
        architecture = values.pop("architecture")
        if not any(name.startswith("doc2vec") for name in values["methods"]):
            values["preprocessings"] = []
        elif architecture != "dm":
            values["options"] = {"architecture": architecture}
        return comparisons.start(**values, user=request.user, scheme_id=scheme.pk)


@page("comparisons/", "comparisons", Role.LIBRARIAN, methods=["GET", "POST"])
def all_comparisons(request: Request) -> HttpResponse:
    scheme = inputs.scheme(request)
    languages = training_jobs.labelled_languages(scheme.pk)
    form = ComparisonForm(inputs.posted(request), languages)
    if form.is_valid():
        try:
            return redirect("admin:comparison", form.start(request, scheme).pk)
        except REFUSALS as refusal:
            form.add_error(None, translated(str(refusal)))
    earlier = (
        Comparison.objects.filter(scheme=scheme)
        .select_related("job")
        .annotate(methods=Count("results"))
        .order_by("-id")
    )
    context = {"form": form, "scheme": scheme, "languages": languages, "page": inputs.page_of(request, earlier, 20)}
    return show(request, "library/comparisons.html", _("Compare methods"), context)


@page("comparisons/<int:pk>/", "comparison", Role.LIBRARIAN)
def side_by_side(request: Request, pk: int) -> HttpResponse:
    comparison = get_object_or_404(Comparison.objects.select_related("job"), pk=pk)
    results = list(comparison.results.select_related("model").defer("model__evaluation", "model__details"))
    scored = [result for result in results if result.evaluation]
    kind, active = kind_of(comparison.scheme), model_versions.active_model(comparison.language, comparison.scheme_id)
    measures = figures.measures(kind, *(result.evaluation for result in scored))
    context = {
        "measures": measures,
        "levels": [(result, each) for result in scored if (each := figures.levels(kind, result.evaluation))],
        "comparison": comparison,
        "scheme": comparison.scheme,
        "running": comparison.job is not None and comparison.job.status in UNFINISHED,
        "rows": _rows(results, measures[0], active),
        "scored": scored,
        "topics": _topic_rows(scored, comparison.scheme_id),
        "learning": [(result, own) for result in scored if (own := learning_of(result.details))],
    }
    return show(request, "library/comparison.html", str(comparison), context)


def _rows(
    results: list[ComparisonResult], measure: figures.Measure, active: TrainedModel | None
) -> list[dict[str, Any]]:
    """Each result with the interval of its headline figure, drawn on one scale that ends at 100%."""
    scored = [result.evaluation for result in results if result.evaluation.get(measure.interval)]
    start = min((scores[measure.interval][0] for scores in scored), default=0)
    best = max((scores[measure.name] for scores in scored), default=None)
    rows: list[dict[str, Any]] = []
    for result in results:
        rows.append({"result": result, "scores": result.evaluation, "in_use": comparisons.in_use(result, active)})
        if interval := result.evaluation.get(measure.interval):
            shares = (*interval, result.evaluation[measure.name])
            low, high, middle = (f"{4 + 92 * (share - start) / (1 - start or 1):.1f}" for share in shares)
            rows[-1] |= {"interval": interval, "low": low, "high": high, "middle": middle, "best": shares[2] == best}
    return rows


def _topic_rows(scored: list[ComparisonResult], scheme_id: int) -> list[dict[str, Any]]:
    """The largest topics, each with every result's F1."""
    tables = [{row["topic"]: row for row in result.evaluation["topics"]} for result in scored]
    largest = sorted(tables[0].values(), key=lambda row: -row["support"])[:SHOWN_TOPICS] if tables else []
    tree, rows = current_tree(scheme_id), []
    for row in largest:
        scores = [table.get(row["topic"], {}).get("f1", 0) for table in tables]
        name = tree.name(row["topic"], get_language())
        rows.append({"name": name, "support": row["support"], "scores": scores, "best": max(scores)})
    return rows


@page("comparisons/<int:pk>/cancel/", "comparison_cancel", Role.LIBRARIAN, methods=["POST"])
def cancel(request: Request, pk: int) -> HttpResponse:
    jobs.cancel(get_object_or_404(Job, comparison=pk))
    return redirect("admin:comparison", pk)


@page("comparisons/results/<int:pk>/", "comparison_result", Role.LIBRARIAN)
def one_result(request: Request, pk: int) -> HttpResponse:
    result = get_object_or_404(ComparisonResult.objects.exclude(model=None), pk=pk)
    comparison = result.comparison
    kind, confusion = kind_of(comparison.scheme), Confusion(result.evaluation, get_language(), comparison.scheme_id)
    measures = figures.measures(kind, result.evaluation)
    context = {
        "result": result,
        "scheme": comparison.scheme,
        "confusion": confusion,
        "matrix": matrix_asked_for(confusion, request.GET),
        "measures": measures if kind == Kind.SUBJECTS else measures[:1],  # the averages have a table below
        "levels": figures.levels(kind, result.evaluation),
        "scores": result.evaluation,
        "in_use": comparisons.in_use(result, model_versions.active_model(comparison.language, comparison.scheme_id)),
        "stored_model": result.model_id if result.model and result.model.file else None,
        "promise": describe_policy(result.policy),
        "learning": learning_of(result.details),
    }
    return show(request, "library/comparison_result.html", str(result), context)


@page("comparisons/results/<int:pk>/activate/", "comparison_activate", Role.LIBRARIAN, methods=["POST"])
def activate(request: Request, pk: int) -> HttpResponse:
    result = get_object_or_404(ComparisonResult, pk=pk)
    if isinstance(chosen := comparisons.activate(result, request.user), Job):
        message = _("This result's model is no longer stored, so %(method)s is being trained again.")
    else:
        message = _("New documents are now filed with %(method)s.")
        if warning := describe_weakness(chosen):
            messages.warning(request, warning)
    messages.success(request, message % {"method": result})
    return back(request)
