"""Loading, ahead of time, what filing one upload needs, so that nobody waits for it."""

import io

from library.formats.record import Attachment, Record, Row
from library.services.trained.classifying import classify
from library.services.trained.suggestions import active_models

_SAMPLE = "A few ordinary words, to be read, recognised and scored."
_warmed_for: set[int] | None = None


def warm_up() -> None:
    """Classify a sample file and a sample for each model. Does nothing until the active models change."""
    global _warmed_for
    models = active_models()
    if (ids := {model.pk for model in models.values()}) == _warmed_for:
        return
    _warmed_for = ids
    records = [Record(file=Attachment("sample.txt", lambda: io.BytesIO(_SAMPLE.encode())))]
    records += [Record(text=_SAMPLE, language=language) for language in models]
    classify([Row("sample", None, record=record) for record in records])
