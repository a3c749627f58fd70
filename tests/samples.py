"""A small library for tests, from the model-written demo collection."""

import io
import json
import random
from datetime import timedelta
from functools import cache
from pathlib import Path

from django.db.models import F

from library.formats.record import Attachment, Record, Subject
from library.formats.records.values.fields import record_from
from library.machine.broker import Queue
from library.models import Document, Job, LabelChange, TrainedModel
from library.services.base import deciding_again, jobs
from library.services.filing import filing_batches
from library.services.intake.admitting import Terms, admit
from library.services.promise import preferences
from library.services.topics.topic_tree import current_tree
from library.services.training import retraining

DEMO = Path(__file__).parents[1] / "library" / "demo"


@cache
def _demo_lines(language):
    return (DEMO / f"{language}.jsonl").read_text().splitlines()


def demo_records(language="en", *, labelled=True):
    records = [json.loads(line) for line in _demo_lines(language)]
    return [record for record in records if bool(record.get("topics")) == labelled]


def record(text="Some text.", *, topics=(), file=None, **fields):
    """`file` is a name and its bytes."""
    if file:
        text, fields["file"] = "", Attachment(file[0], lambda: io.BytesIO(file[1]))
    return Record(text=text, topics=[Subject(name) for name in topics], **fields)


def take(*records, **terms):
    """Admit records, and return what became of each."""
    return admit([item if isinstance(item, Record) else record_from(item) for item in records], Terms(**terms))


def file_everything():
    deciding_again.run_waiting_jobs()
    while filing_batches.file_next_batch():
        pass


def add(item=None, **fields):
    """Admit and file one record, and return its document."""
    [admission] = take(item or record(**fields))
    assert admission.document_id, admission.message
    file_everything()
    return Document.objects.get(pk=admission.document_id)


def train(language="en", **arguments):
    job = jobs.run(jobs.create_here("train", {"language": language, **arguments}))
    assert job.status == "done", job.error
    return TrainedModel.objects.get(pk=job.result["model"])


def trained_library(language="en", target=0.8):
    """The labelled demo records of one language, filed, and a model that archives the clear arrivals."""
    preferences.change(target_precision=target, spot_check_share=0)
    take(*demo_records(language))
    file_everything()
    return train(language)


def retrain_automatically():
    """Let time pass, and do whatever training is then due. Returns its jobs."""
    requested = retraining.request_what_is_due()
    for model in (LabelChange, TrainedModel):
        model.objects.update(created_at=F("created_at") - timedelta(minutes=5))
    requested += retraining.request_what_is_due()
    while jobs.run_next_job(Queue.TRAINING):
        pass
    file_everything()
    return [Job.objects.get(pk=job.pk) for job in requested]


def familiar_texts(count, seed=0):
    """New texts that a `trained_library` is sure of: its own, each begun at another word and without a few."""
    chance, known, texts = random.Random(seed), demo_records(), []
    for place in range(count):
        words = known[place % len(known)]["text"].split()
        start, dropped = chance.randrange(len(words)), chance.sample(range(len(words)), 4)
        texts.append(" ".join(word for at, word in enumerate(words[start:] + words[:start]) if at not in dropped))
    return texts


def arrive(count, seed=0):
    take(*[record(text, language="en") for text in familiar_texts(count, seed)])
    file_everything()


def topic_names(document):
    document.refresh_from_db()
    return current_tree().names(document.topics, document.language)
