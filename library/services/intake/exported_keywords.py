"""The keywords that a librarian wrote in the library that exported a record."""

from collections.abc import Sequence

from library.models import Document, Keywords
from library.services.documents.keyword_editing import MOST
from library.services.documents.keyword_forms import LONGEST, tidied


def take_over(document: Document, keywords: Sequence[str]) -> None:
    """For a new document, which has none yet."""
    from classifier.keywords.keys import key_of  # numpy, which most commands do without

    if texts := _usable(keywords):
        keys = [key_of(text, document.language) for text in texts]
        Keywords.objects.create(pk=document.pk, texts=texts, keys=keys, edited=True)


def held(documents: Sequence[Document]) -> dict[int, list[str]]:
    ids = [document.pk for document in documents]
    edited = Keywords.objects.filter(document_id__in_array=ids, edited=True).values_list("pk", "texts") if ids else ()
    return {key: [] for key in ids} | dict(edited)


def differ(keywords: Sequence[str], own: list[str] | None) -> bool:
    """An import cannot change a held document's keywords, since no version keeps them for its undoing."""
    return bool(keywords) and own is not None and set(_usable(keywords)) != set(own)


def _usable(keywords: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(text for text in map(tidied, keywords) if 0 < len(text) <= LONGEST))[:MOST]
