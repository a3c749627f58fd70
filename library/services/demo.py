"""The demo: a small model-written library with a thesaurus and Dewey, and new arrivals that its models have filed."""

import csv
import json
from pathlib import Path

from django.db import transaction

from library.formats.record import Record
from library.formats.records.values.fields import record_from
from library.models import MAIN, Document, Preferences, Scheme, Topic, TrainedModel
from library.services.base import locks
from library.services.base.errors import LibraryError
from library.services.filing import filing_batches
from library.services.intake.admitting import Terms, admit
from library.services.topics.schemes import all_schemes, create_scheme
from library.services.topics.vocabularies import import_topics
from library.services.training import training_jobs

FOLDER = Path(__file__).parents[1] / "demo"
LANGUAGES = ("en", "tr", "vi")
# Eighty documents a language cannot prove the usual 98%, however few errors there are.
SUBJECTS_TARGET, DEWEY_TARGET = 0.7, 0.7
# The usual share of so few arrivals would be none.
SPOT_CHECKED = 0.15


def load_demo() -> str:
    """Load whatever is missing, and return a note for the person who asked. What they changed since stays."""
    _fill()
    trained = set(TrainedModel.objects.values_list("scheme", "language"))
    wanted = [(scheme.pk, language) for language in LANGUAGES for scheme in all_schemes()]
    if untrained := [pair for pair in wanted if pair not in trained]:
        # Training learns only from documents that have been read.
        while filing_batches.file_next_batch():
            pass
        for scheme_id, language in untrained:
            if language in training_jobs.labelled_languages(scheme_id):
                training_jobs.request_training(language, scheme_id=scheme_id)
    targets = ", ".join(f"{scheme.target_precision:.0%} for {scheme}" for scheme in all_schemes())
    return (
        f"The demo holds {Document.objects.live().count()} documents; its own are model-written. "
        f"Its target precision is {targets}; a real library's starts at {Scheme().target_precision:.0%}."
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
    Scheme.objects.filter(pk=MAIN).update(name="Subjects", target_precision=SUBJECTS_TARGET)
    create_scheme("dewey", "Dewey", target_precision=DEWEY_TARGET, shallowest_level=1)
    for name, slug in (("subjects.ttl", ""), ("dewey.ttl", "dewey")):
        with (FOLDER / name).open("rb") as vocabulary:
            import_topics(vocabulary, name, language="en", scheme=slug)
    # Whoever tries the demo with records of their own expects their topics too.
    Scheme.objects.update(controlled=False)
    admit(_records(), Terms())
    chosen = {"demo": True, "spot_check_share": SPOT_CHECKED, "public_catalogue": True}
    Preferences.objects.update_or_create(pk=1, defaults=chosen)


def _records() -> list[Record]:
    """Each text with its catalogue entry, whose subjects replace its one broad topic. A new arrival has no entry."""
    with (FOLDER / "catalogue.csv").open(encoding="utf-8", newline="") as table:
        entries = {row["id"]: _entry(row) for row in csv.DictReader(table)}
    texts = [json.loads(line) for code in LANGUAGES for line in (FOLDER / f"{code}.jsonl").read_bytes().splitlines()]
    # By date, so that the newest documents, which lists show first, are the arrivals in all three languages.
    texts.sort(key=lambda text: text["date"])
    return [record_from(text | entries.get(text["id"], {})) for text in texts]


def _entry(row: dict[str, str]) -> dict[str, object]:
    labels = {"topics": row.pop("subjects").split("; "), "schemes": {"dewey": [row.pop("dewey")]}}
    return {**row, **labels}
