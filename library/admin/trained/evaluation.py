"""How well each language's model does, and its versions."""

import io
from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.core.files.storage import default_storage
from django.http import Http404, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from classifier.methods import DEFAULT_METHOD, METHODS
from library.admin.shell import inputs
from library.admin.shell.inputs import optional_number
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.formats.records import WRITERS
from library.formats.records.tables.delimited import csv_of
from library.models import UNFINISHED, Filing, JobStatus, Kind, Scheme, TrainedModel
from library.services.accounts.roles import Role
from library.services.base import jobs
from library.services.documents import document_counts
from library.services.documents.scheme_kind import kind_of
from library.services.promise import model_versions
from library.services.promise.promise_text import describe_model, describe_weakness
from library.services.topics.topic_tree import current_tree, name_key
from library.services.trained import figures
from library.services.trained.confusion import Confusion, Matrix
from library.services.trained.coverage import curve
from library.services.trained.overused import overused
from library.services.training import training_jobs
from library.templatetags.charts import coverage_curve, matrix_picture
from library.web import transfers

MISTAKES = 8
VERSIONS = 25
BARRED = 200


@page("evaluation/", "evaluation", Role.LIBRARIAN)
def evaluation(request: Request) -> HttpResponse:
    trained: TrainedModel | None = None
    if model := optional_number(request.GET, "model"):
        trained = get_object_or_404(TrainedModel, pk=model)
        if not trained.file:
            return pruned(request, trained)
    scheme = trained.scheme if trained else inputs.scheme(request)
    labelled = document_counts.by_language(scheme.pk, filing=Filing.CONFIRMED)
    kept = TrainedModel.objects.filter(scheme=scheme).exclude(file="")
    modelled = kept.order_by("language").values_list("language", flat=True).distinct()
    languages = list(dict.fromkeys([*(code for code, _count in labelled.most_common() if code), *modelled]))
    language = trained.language if trained else request.GET.get("language") or next(iter(languages), "")
    models = model_versions.versions(language, scheme.pk)
    trained = trained or models.exclude(file="").order_by("-active", "-version").first()
    versions = list(models.defer("details").order_by("-version")[:VERSIONS])
    active = models.filter(active=True).defer("evaluation", "details").first()
    latest_first = models.exclude(file="").defer("details").order_by("method", "-active", "-version")
    kind = kind_of(scheme)
    context = {
        "scheme": scheme,
        "languages": languages,
        "language": language,
        "labelled": labelled[language] if language else 0,
        "trained": trained,
        "active": active,
        "versions": versions,
        "can_roll_back": active and model_versions.before(language, scheme.pk),
        "by_method": latest_first.distinct("method"),
        "methods": METHODS,
        "method": active.method if active else DEFAULT_METHOD,
        "shares": "shares" in request.GET,
        **_training(language, scheme, versions),
        "listed": figures.measures(kind, *(version.figures for version in versions)),
        **({**_charts(trained, kind, request.GET), **_barring(trained, kind)} if trained else {}),
    }
    return show(request, "library/evaluation.html", _("Evaluation"), context)


def pruned(request: Request, trained: TrainedModel, instead: str = "") -> HttpResponse:
    """Retraining goes on while a page is open, so a link may lead to a version that has gone since."""
    message = _("Version %(version)d is no longer kept. This page shows the present model.")
    messages.info(request, message % {"version": trained.version})
    return redirect(instead) if instead else _to_language(trained.language, trained.scheme)


def _training(language: str, scheme: Scheme, versions: list[TrainedModel]) -> dict[str, Any]:
    trainings = jobs.in_scheme(scheme.pk).filter(kind__in=jobs.TRAININGS)
    job = trainings.filter(arguments__language=language).order_by("-id").first()
    running = job is not None and job.status in UNFINISHED
    failed = job and job.status == JobStatus.FAILED and not (versions and versions[0].created_at > job.created_at)
    return {"job": job if running or failed else None, "running": running}


def matrix_asked_for(confusion: Confusion, query: QueryDict) -> Matrix:
    return confusion if "flat" in query else confusion.folded(optional_number(query, "under"))


def _barring(trained: TrainedModel, kind: Kind) -> dict[str, Any]:
    tree, language = current_tree(trained.scheme_id), get_language()
    barred = [(tree.topics[pk], tree.label(pk, language)) for pk in tree.barred()]
    return {
        "overused": [(entry, entry.topic.label_in(language)) for entry in overused(trained, kind, tree)],
        "barred": sorted(barred, key=lambda entry: name_key(entry[1]))[:BARRED],
        "barred_count": len(barred),
    }


def _charts(trained: TrainedModel, kind: Kind, query: QueryDict) -> dict[str, Any]:
    confusion = Confusion(trained.evaluation, get_language(), trained.scheme_id)
    names = confusion.names
    return {
        "warning": describe_weakness(trained),
        "measures": figures.measures(kind, trained.figures),
        "levels": figures.levels(kind, trained.figures),
        "confusion": confusion,
        "matrix": matrix_asked_for(confusion, query),
        "mistakes": [(cell, names[cell.true], names[cell.predicted]) for cell in confusion.mistakes(MISTAKES)],
        "promise": describe_model(trained),
        "points": curve(trained),
        "file_is_gone": not default_storage.exists(trained.file),
    }


@page("evaluation/<int:pk>/files/<str:name>", "evaluation_file", Role.LIBRARIAN)
def download(request: Request, pk: int, name: str) -> HttpResponseBase:
    trained = get_object_or_404(TrainedModel, pk=pk)
    if not trained.file:
        return pruned(request, trained)
    filename, shares = f"{trained.project}-v{trained.version}-{name}", "shares" in request.GET

    def confusion() -> Matrix:
        whole = Confusion(model_versions.whole_evaluation(trained), get_language(), trained.scheme_id)
        return matrix_asked_for(whole, request.GET) if "under" in request.GET else whole

    def table(rows: Iterable[list[str]]) -> HttpResponseBase:
        return transfers.streamed(csv_of(rows), filename, WRITERS["csv"].media_type)

    def picture(template: str, context: dict[str, Any]) -> HttpResponseBase:
        return transfers.attachment(io.BytesIO(render_to_string(template, context).encode()), filename, "image/svg+xml")

    match name:
        case "confusion.csv":
            return table(confusion().table(shares=shares))
        case "scores.csv":
            return table(Confusion(trained.evaluation, get_language(), trained.scheme_id).score_table())
        case "coverage.csv":
            rows = [[f"{value:.4f}" for value in point] for point in curve(trained)]
            return table([["coverage", "precision", "confidence"], *rows])
        case "confusion.svg":
            return picture("library/charts/matrix.svg", matrix_picture(confusion(), shares))
        case "coverage.svg":
            return picture("library/charts/curve.svg", coverage_curve(curve(trained), trained.policy))
    raise Http404


@page("evaluation/train/", "evaluation_train", Role.LIBRARIAN, methods=["POST"])
def train(request: Request) -> HttpResponse:
    language, method = request.POST.get("language", ""), request.POST.get("method", "")
    scheme = inputs.scheme(request)
    active = model_versions.active_model(language, scheme.pk)
    # Naming the active model's method would drop its settings.
    method = "" if active and active.method == method else method
    training_jobs.request_training(language, method, user=request.user, scheme_id=scheme.pk)
    return _to_language(language, scheme)


@page("evaluation/<int:pk>/activate/", "evaluation_activate", Role.LIBRARIAN, methods=["POST"])
def activate(request: Request, pk: int) -> HttpResponse:
    return _now_active(request, model_versions.choose(get_object_or_404(TrainedModel, pk=pk)))


@page("evaluation/roll-back/", "evaluation_roll_back", Role.LIBRARIAN, methods=["POST"])
def roll_back(request: Request) -> HttpResponse:
    language, seen = request.POST.get("language", ""), optional_number(request.POST, "active")
    return _now_active(request, model_versions.roll_back(language, seen, inputs.scheme(request).pk))


@page("evaluation/<int:pk>/release/", "evaluation_release", Role.LIBRARIAN, methods=["POST"])
def release(request: Request, pk: int) -> HttpResponse:
    trained = model_versions.release(get_object_or_404(TrainedModel, pk=pk))
    messages.success(request, _("Automatic retraining may replace this model again."))
    return _to_language(trained.language, trained.scheme)


def _now_active(request: Request, trained: TrainedModel) -> HttpResponse:
    messages.success(request, _("Version %(version)d is now the active model.") % {"version": trained.version})
    return _to_language(trained.language, trained.scheme)


def _to_language(language: str, scheme: Scheme) -> HttpResponse:
    return redirect(scheme.address(reverse("admin:evaluation", query={"language": language})))
