"""The keywords that a librarian wrote in the library that exported a record."""

from collections.abc import Sequence

from library.models import Document, Keywords
from library.services.documents.keyword_editing import MOST
from library.services.documents.keyword_forms import LONGEST, tidied


def take_over(document: Document, keywords: Sequence[str]) -> None:
    """For a new document, which has none yet."""
    from classifier.keywords.keys import key_of  # numpy, which most commands do without

    if texts := list(dict.fromkeys(text for text in map(tidied, keywords) if 0 < len(text) <= LONGEST))[:MOST]:
        keys = [key_of(text, document.language) for text in texts]
        Keywords.objects.create(pk=document.pk, texts=texts, keys=keys, edited=True)
