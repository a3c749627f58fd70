"""A library whose automatic filings are being spot-checked."""

from library.models import Document, LabelSource
from library.services.documents import labels
from library.services.promise import preferences, spot_checks, tightening
from library.services.topics.topic_tree import current_tree
from tests.samples import arrive, trained_library


def checked_library(arrivals=60, share=1):
    trained = trained_library()
    preferences.change(spot_check_share=share)
    arrive(arrivals)
    return trained


def drawn():
    """The least sure first."""
    return list(
        Document.objects.filter(pk__in=spot_checks.open_checks().values("document")).order_by("confidence", "id")
    )


def other_topic(document):
    return next(topic for topic in current_tree().topics if topic not in document.topics)


def answer(documents, *, right):
    given = {document.pk: document.topics if right else [other_topic(document)] for document in documents}
    labels.confirm_many(given, None, source=LabelSource.SPOT_CHECK)


def stopped_library():
    """Every answered check was wrong."""
    trained = checked_library()
    answer(drawn()[:10], right=False)
    tightening.watch()
    return trained
