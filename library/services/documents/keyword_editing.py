"""A librarian's own keywords for a document. They stay until a librarian changes them, or has them found again."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from library.models import Action, Document, Keywords, Priority, SearchEntry, Stage, Version, locked
from library.services.base import audit, work
from library.services.base.errors import ChangedMeanwhile, LibraryError
from library.services.documents.keyword_forms import LONGEST, tidied

MOST = 50


@transaction.atomic
def edit(document: Document, keywords: Sequence[str], user: User | None, revision: int | None = None) -> None:
    from classifier.keywords.keys import key_of, plain_wording  # numpy, which most commands do without

    document, stored = _locked(document, revision)
    distinct: dict[str, str] = {}
    for text in filter(None, map(tidied, keywords)):
        if len(text) > LONGEST:
            raise LibraryError(f"A keyword can have up to {LONGEST} characters. Shorten “{text[:40]}…”.")
        distinct.setdefault(plain_wording(text, document.language), text)
    if len(texts := list(distinct.values())) > MOST:
        raise LibraryError(f"A document can have up to {MOST} keywords, and these are {len(texts)}. Leave some out.")
    if not (stored.edited and texts == stored.texts):
        known = dict(zip(stored.texts, stored.keys, strict=True))
        # A worker makes better keys shortly, with a dictionary that is too large for the web server.
        keys = [known.get(text) or key_of(text, document.language) for text in texts]
        _save(document, stored, Keywords(pk=document.pk, texts=texts, keys=keys, edited=True), user)


@transaction.atomic
def find_again(document: Document, user: User | None) -> None:
    """Give up the librarian's keywords for those that the library finds."""
    document, stored = _locked(document, None)
    if stored.edited:
        _save(document, stored, Keywords(pk=document.pk, texts=[], keys=[]), user)


def _locked(document: Document, revision: int | None) -> tuple[Document, Keywords]:
    found = locked(Document.objects.filter(pk=document.pk))
    if not found or revision not in (None, found[0].revision):
        raise ChangedMeanwhile
    return found[0], Keywords.objects.filter(pk=document.pk).first() or Keywords(texts=[], keys=[])


def _save(document: Document, earlier: Keywords, keywords: Keywords, user: User | None) -> None:
    keywords.save()
    Version.objects.create(
        document=document, fields={"keywords": earlier.texts}, original_id=document.original_id, user=user
    )
    document.revision += 1
    document.save(update_fields=["revision"])
    SearchEntry.objects.filter(pk=document.pk).update(outdated=True)
    work.request_ids([document.pk], Stage.KEYWORDS, Priority.EXPRESS)
    audit.record(Action.EDIT, documents=[document.pk], fields=["keywords"])
