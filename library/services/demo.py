"""The demo: a small model-written collection, with models trained on it and new arrivals filed by them."""

import json
from pathlib import Path

from django.db import transaction

from library.formats.record import Record
from library.formats.records import read_rows
from library.formats.vocabularies import Concept, Vocabulary
from library.models import MAIN, Document, Preferences, Scheme, Topic, TrainedModel
from library.services.base import locks
from library.services.base.errors import LibraryError
from library.services.filing import filing_batches
from library.services.intake.admitting import Terms, admit
from library.services.promise import model_versions
from library.services.topics.schemes import main_scheme
from library.services.topics.vocabularies import apply_vocabulary
from library.services.training import training_jobs

FOLDER = Path(__file__).parents[1] / "demo"
# Eighty documents a language cannot prove the usual 98%, however few errors there are.
TARGET = 0.9
# The usual share of so few arrivals would be none.
SPOT_CHECKED = 0.15


def load_demo() -> str:
    """Load whatever is missing, and return a note for the person who asked. What they changed since stays."""
    _fill()
    trained = set(TrainedModel.objects.filter(scheme=MAIN).values_list("language", flat=True))
    if untrained := sorted({path.stem for path in FOLDER.glob("*.jsonl")} - trained):
        # Training learns only from documents that have been read.
        while filing_batches.file_next_batch():
            pass
        for language in sorted(set(untrained) & set(training_jobs.labelled_languages())):
            training_jobs.request_training(language)
    target, usual = main_scheme().target_precision, Scheme().target_precision
    return (
        f"The demo holds {Document.objects.live().count()} documents; its own are model-written. "
        f"Its target precision is {target:.0%}; a real library's starts at {usual:.0%}."
    )


@transaction.atomic
def _fill() -> None:
    """All of it or nothing, so that an interrupted load simply starts again."""
    locks.take(locks.Lock.TOPICS_IN_USE)  # nothing else is taken in meanwhile
    if Preferences.current().demo:
        return
    if Document.objects.exists() or Topic.objects.exists():
        raise LibraryError(
            "This library holds documents or topics of its own, so the demo was not loaded. "
            "Set CLASSMARK_HOME to another folder for it."
        )
    apply_vocabulary(Vocabulary(_concepts()))
    # Its five topics are no thesaurus, and whoever tries it with records of their own expects their topics too.
    Scheme.objects.filter(pk=MAIN).update(controlled=False)
    admit(_records(), Terms())
    model_versions.set_target(TARGET)
    Preferences.objects.update_or_create(pk=1, defaults={"demo": True, "spot_check_share": SPOT_CHECKED})


def _concepts() -> list[Concept]:
    return [Concept(**topic) for topic in json.loads((FOLDER / "topics.json").read_bytes())]


def _records() -> list[Record]:
    rows = [row for path in sorted(FOLDER.glob("*.jsonl")) for row in read_rows(path, path.name)]
    # By date, so that the newest documents, which lists show first, are the arrivals in all three languages.
    return sorted((row.record for row in rows if row.record), key=lambda record: record.date)
