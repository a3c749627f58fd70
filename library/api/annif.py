"""Annif's suggest API, so that tools written for Annif can use Classmark. A project is a language."""

from collections.abc import Sequence
from typing import Any

from django.urls import path, re_path
from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.response import Response

from classifier.examples import Text
from classifier.languages import language_code
from library.api.annif_conventions import AnnifView, Batch, OneText, Options
from library.api.conventions import valid
from library.machine.release import release
from library.models import TrainedModel
from library.services.topics.topic_tree import TopicTree, current_tree
from library.services.trained.suggestions import active_models, suggest


class Unavailable(exceptions.APIException):
    status_code = 503
    default_detail = "The model's file cannot be read, so a new model is being trained. Try again shortly."


class InfoView(AnnifView):
    def get(self, request: Request) -> Response:
        return Response({"title": "Classmark, with Annif's REST API", "version": release()})


class VocabulariesView(AnnifView):
    def get(self, request: Request) -> Response:
        return Response({"vocabs": [_vocabulary(current_tree())]})


class ProjectsView(AnnifView):
    def get(self, request: Request) -> Response:
        vocabulary = _vocabulary(current_tree())
        return Response({"projects": [_project(model, vocabulary) for _, model in sorted(active_models().items())]})


class ProjectView(AnnifView):
    def get(self, request: Request, project: str) -> Response:
        return Response(_project(_model_of(project), _vocabulary(current_tree())))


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
    if model := active_models().get(project):
        return model
    raise exceptions.NotFound(
        f"There is no project “{project[:40]}”. Each language that has a trained model is one, with an id such as tr."
    )


def _vocabulary(tree: TopicTree) -> dict[str, Any]:
    live = tree.live_topics()
    languages = sorted({language for topic in live for language in topic.names})
    return {"vocab_id": "classmark", "languages": languages, "size": len(live), "loaded": True}


def _project(model: TrainedModel, vocabulary: dict[str, Any]) -> dict[str, Any]:
    language = model.language
    return {
        "project_id": language,
        "name": f"Classmark ({language})",
        "language": language,
        "backend": {"backend_id": model.method},
        "vocab": vocabulary,
        "vocab_language": language,
        "is_trained": True,
        "modification_time": model.created_at,
    }


def _results(texts: Sequence[Text], model: TrainedModel, options: dict[str, Any]) -> list[list[dict[str, Any]]]:
    tree, language = current_tree(), language_code(options["language"]) or model.language
    # The model may still rank topics that have been merged or retired since, and those drop out.
    spare = sum(topic.retired_at is not None for topic in tree.topics.values())
    suggestions = suggest(
        texts, [model.language] * len(texts), {model.language: model}, tree, options["limit"] + spare or 1
    )
    if any(suggestion.model is None for suggestion in suggestions):
        raise Unavailable

    def result(topic_id: int, score: float) -> dict[str, Any]:
        topic = tree.topics[topic_id]
        return {
            "uri": topic.public_uri,
            "label": topic.name_in(language),
            "notation": topic.notation or None,
            "score": score,
        }

    return [
        [result(*ranked) for ranked in suggestion.ranking[: options["limit"]] if ranked[1] >= options["threshold"]]
        if text.title or text.body
        else []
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
