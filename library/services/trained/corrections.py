"""The active models, helped by the labels that librarians have given since each was trained."""

import time
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from django.db.models import F, Subquery

from classifier.examples import Example
from classifier.model.base import Model
from library.models import Document, Label, TrainedModel
from library.models.labels import IS_CORRECTION
from library.services.trained import model_files
from library.services.trained.training_material import texts_of

LOOK_EVERY = 1.0  # seconds
MOST = 300  # the latest; a retraining is due long before there are more


@dataclass(frozen=True)
class _Known:
    looked_at: float
    labels: list[tuple[int, int, list[int]]]  # each document's id, revision and topics
    model: Model | None  # None: the model as it was trained


_known: WeakKeyDictionary[Model, _Known] = WeakKeyDictionary()


def model_of(trained: TrainedModel) -> Model:
    """Raises ClassifierError if its file is gone or damaged."""
    model = model_files.load(trained)
    known = _known.get(model)
    if known is None or time.monotonic() - known.looked_at >= LOOK_EVERY:
        labels = _labels_since(trained)
        helped = known.model if known and known.labels == labels else _helped(model, labels)
        _known[model] = known = _Known(time.monotonic(), labels, helped)
    return known.model or model


def has_any(trained: TrainedModel) -> bool:
    return bool(_labels_since(trained))


def _labels_since(trained: TrainedModel) -> list[tuple[int, int, list[int]]]:
    """None for a model that a person went back to, since the labels may be what she went back from."""
    since = Subquery(TrainedModel.objects.filter(pk=trained.pk, held=False).values("read_at"))
    given = Label.objects.filter(IS_CORRECTION, scheme=trained.scheme_id, created_at__gt=since)
    latest = given.order_by("-created_at").values("document")[:MOST]
    documents = Document.objects.confirmed(trained.scheme_id).filter(pk__in=latest, language=trained.language)
    return list(documents.order_by("id").values_list("id", "revision", F("its_topics")))


def _helped(model: Model, labels: list[tuple[int, int, list[int]]]) -> Model | None:
    texts = texts_of(key for key, _revision, _topics in labels)
    examples = [Example(key, texts[key], tuple(topics)) for key, _revision, topics in labels if key in texts]
    return model.corrected(examples) if examples else None
