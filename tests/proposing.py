"""A library whose documents have no topics, and the topics that it proposes."""

from library.machine.broker import Queue
from library.models import MAIN, Document
from library.services.base import jobs
from library.services.proposals import describing, grouping
from tests.samples import file_everything, record, take

FIELDS = {
    "sky": "star planet telescope orbit galaxy comet moon nebula",
    "farm": "wheat harvest soil tractor barley plough orchard cattle",
    "ward": "patient fever surgeon vaccine nurse clinic symptom wound",
}
SIZES = {"sky": 16, "farm": 12, "ward": 8}


def texts_about(field, numbers):
    """Each has all but two of its field's words."""
    for number in numbers:
        left_out = (number % 8, (number + number // 8 + 1) % 8)
        words = [word for place, word in enumerate(FIELDS[field].split()) if place not in left_out]
        yield f"Report {number} is on the {', the '.join(words)}."


def arrive(sizes=SIZES, first=0, language="en", **fields):
    """A document's id is its field and a number."""
    for field, size in sizes.items():
        texts = enumerate(texts_about(field, range(first, first + size)), first)
        take(*[record(text, id=f"{field}-{number}", language=language, **fields) for number, text in texts])
    file_everything()


def run_jobs():
    while jobs.run_next_job(Queue.TRAINING) or jobs.run_next_job(Queue.JOBS):
        pass


def field_of(proposal):
    [field] = {
        key.split("-")[0]
        for key in Document.objects.filter(pk__in=proposal.documents).values_list("external_id", flat=True)
    }
    return field


def proposed(scheme_id=MAIN):
    """Has topics proposed, and returns them by field."""
    grouping.request(scheme_id=scheme_id)
    run_jobs()
    return {field_of(proposal): proposal for proposal in describing.listed(scheme_id=scheme_id)}
