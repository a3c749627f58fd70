"""Annif's suggest API, so that tools written for Annif can use Classmark.

A project is a model: `tr` in the main scheme, and `dewey-tr` in a further one.
"""

from collections.abc import Sequence
from typing import Any

from django.urls import path, re_path
from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.response import Response

from classifier.examples import Text
from classifier.languages import from_legacy_fonts, language_code
from library.api.annif_conventions import AnnifView, Batch, OneText, Options
from library.api.conventions import valid
from library.machine.release import release
from library.models import MAIN, Scheme, TrainedModel
from library.services.topics.schemes import all_schemes
from library.services.topics.topic_node import TopicNode
from library.services.topics.topic_tree import current_tree
from library.services.trained.suggestions import Suggestion, active_models, ranking_as_json, suggest


class Unavailable(exceptions.APIException):
    status_code = 503
    default_detail = "The model's file cannot be read, so a new model is being trained. Try again shortly."


class InfoView(AnnifView):
    def get(self, request: Request) -> Response:
        return Response({"title": "Classmark, with Annif's REST API", "version": release()})


class VocabulariesView(AnnifView):
    def get(self, request: Request) -> Response:
        return Response({"vocabs": [_vocabulary(scheme) for scheme in all_schemes()]})


class ProjectsView(AnnifView):
    def get(self, request: Request) -> Response:
        projects = []
        for scheme in all_schemes():
            vocabulary = _vocabulary(scheme)
            projects += [_project(model, vocabulary) for _, model in sorted(active_models(scheme.pk).items())]
        return Response({"projects": projects})


class ProjectView(AnnifView):
    def get(self, request: Request, project: str) -> Response:
        model = _model_of(project)
        return Response(_project(model, _vocabulary(model.scheme)))


class SuggestView(AnnifView):
    def post(self, request: Request, project: str) -> Response:
        model, asked = _model_of(project), valid(OneText, request.data)
        [results] = _results([Text(asked["metadata_title"], asked["text"])], model, asked)
        return Response({"results": results})


class SuggestBatchView(AnnifView):
    def post(self, request: Request, project: str) -> Response:
        model, documents = _model_of(project), valid(Batch, request.data)["documents"]
        texts = [Text(str(document["metadata"].get("title") or ""), document["text"]) for document in documents]
        batch = zip(documents, _results(texts, model, valid(Options, request.query_params)), strict=True)
        return Response([{"results": results, "document_id": document["document_id"]} for document, results in batch])


class LearnView(AnnifView):
    def post(self, request: Request, project: str) -> Response:
        raise exceptions.PermissionDenied(
            "Classmark learns from the documents it holds. Send them to /api/v1/imports/."
        )


class UnknownView(AnnifView):
    def get(self, request: Request) -> Response:
        raise exceptions.NotFound("Classmark offers Annif's projects, vocabs, suggest and suggest-batch.")

    post = get


def _model_of(project: str) -> TrainedModel:
    slug, dash, language = project.rpartition("-")
    scheme_id = next((scheme.pk for scheme in all_schemes() if scheme.slug == slug), None) if dash else MAIN
    if scheme_id and (model := active_models(scheme_id).get(language)):
        return model
    raise exceptions.NotFound(
        f"There is no project “{project[:40]}”. Each language that has a trained model is one, with an id such as tr, "
        "or dewey-tr in a further scheme."
    )


def _languages(topic: TopicNode) -> list[str]:
    return [] if topic.retired_at else list(topic.names)


def _vocabulary(scheme: Scheme) -> dict[str, Any]:
    tree = current_tree(scheme.pk)
    languages = sorted(code for code, topics in tree.index(_languages).items() if topics)
    name = "classmark" if scheme.is_main else f"classmark-{scheme.slug}"
    return {"vocab_id": name, "languages": languages, "size": tree.live_count(), "loaded": True}


def _project(model: TrainedModel, vocabulary: dict[str, Any]) -> dict[str, Any]:
    language = model.language
    return {
        "project_id": model.project,
        "name": f"Classmark ({model.project})",
        "language": language,
        "backend": {"backend_id": model.method},
        "vocab": vocabulary,
        "vocab_language": language,
        "is_trained": True,
        "modification_time": model.created_at,
    }


def _results(texts: Sequence[Text], model: TrainedModel, options: dict[str, Any]) -> list[list[dict[str, Any]]]:
    tree, language = current_tree(model.scheme_id), language_code(options["language"]) or model.language
    # The model may still rank topics that have been merged or retired since, and those drop out.
    spare = len(tree.topics) - tree.live_count()
    limit, branch = options["limit"] + spare or 1, tree.get(options["branch"]) if options["branch"] else None
    texts = [Text(from_legacy_fonts(text.title), from_legacy_fonts(text.body)) for text in texts]
    suggestions = suggest(texts, [model.language] * len(texts), {model.language: model}, tree, limit, branch=branch)
    if any(suggestion.model is None for suggestion in suggestions):
        raise Unavailable

    def results(suggestion: Suggestion) -> list[dict[str, Any]]:
        ranking = ranking_as_json(suggestion.ranking[: options["limit"]], tree, language)
        return [{"label": entry.pop("topic"), **entry} for entry in ranking if entry["score"] >= options["threshold"]]

    return [
        results(suggestion) if text.title or text.body else []
        for text, suggestion in zip(texts, suggestions, strict=True)
    ]


app_name = "annif"
urlpatterns = [
    path("", InfoView.as_view(), name="info"),
    re_path(r"^vocabs/?$", VocabulariesView.as_view(), name="vocabs"),
    re_path(r"^projects/?$", ProjectsView.as_view(), name="projects"),
    re_path(r"^projects/(?P<project>[^/]+)/?$", ProjectView.as_view(), name="project"),
    re_path(r"^projects/(?P<project>[^/]+)/suggest/?$", SuggestView.as_view(), name="suggest"),
    re_path(r"^projects/(?P<project>[^/]+)/suggest-batch/?$", SuggestBatchView.as_view(), name="suggest-batch"),
    re_path(r"^projects/(?P<project>[^/]+)/learn/?$", LearnView.as_view(), name="learn"),
    re_path(r"", UnknownView.as_view()),
]
