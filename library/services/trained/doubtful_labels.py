"""People's labels that the active models, when they had not trained on the document, most disagree with."""

from typing import TYPE_CHECKING

from django.db.models import F, QuerySet

from library.models import Document, DoubtfulLabel, Filing, bulk

if TYPE_CHECKING:
    from classifier.evaluation.figures import HeldOut

MOST = 5000  # a language


def open_doubts() -> QuerySet[DoubtfulLabel]:
    """`labels.confirm_many` settles one, whether it keeps the label or changes it."""
    return DoubtfulLabel.objects.filter(
        settled=False, document__filing=Filing.CONFIRMED, document__trashed_at=None, document__topics=F("topics")
    )


def renew(language: str, held_out: "HeldOut") -> None:
    """Replace a language's list by that of the model which becomes active."""
    DoubtfulLabel.objects.filter(document__language=language, settled=False).delete()
    settled = DoubtfulLabel.objects.filter(document__language=language).count()
    doubts = held_out.doubtful(MOST + settled)
    learned = dict(zip(held_out.keys.tolist(), held_out.true, strict=True))
    documents = Document.objects.confirmed().filter(pk__in=[doubt.key for doubt in doubts], language=language)
    # Not a label that has changed since the model learned it, nor one that a person has stood by.
    standing = {
        key: topics
        for key, topics, stood_by in documents.values_list("id", "topics", "doubt__topics")
        if set(learned[key]) == set(topics) != set(stood_by or ())
    }
    DoubtfulLabel.objects.filter(pk__in=standing).delete()
    bulk.insert(
        [
            DoubtfulLabel(document_id=key, topics=standing[key], suggested=list(suggested), strength=strength)
            for key, suggested, strength in doubts
            if key in standing
        ]
    )
