"""Loading, ahead of time, what filing one upload needs, so that nobody waits for it."""

import io

from classifier.examples import Text
from library.formats.record import Attachment, Record, Row
from library.models import TrainedModel
from library.services.trained.classifying import Read, classify, read
from library.services.trained.model_files import MOST_LOADED

_SAMPLE = "A few ordinary words, to be read, recognised and scored."
_warmed_for: set[int] | None = None


def warm_up() -> None:
    """Classify a sample file and a sample for each model. Does nothing until the active models change."""
    global _warmed_for
    models = list(
        TrainedModel.objects.filter(active=True).order_by("scheme", "id").only("scheme", "language")[:MOST_LOADED]
    )
    if (ids := {model.pk for model in models}) == _warmed_for:
        return
    _warmed_for = ids
    file = Attachment("sample.txt", lambda: io.BytesIO(_SAMPLE.encode()))
    classify([read(Row("sample", None, record=Record(file=file)))])
    for model in models:
        classify([Read(None, Text("", _SAMPLE), model.language)], model.scheme)
