"""Every document's keywords, found after it is filed so that they never slow the filing."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, groupby
from typing import TYPE_CHECKING, Any

from django.db import transaction

from classifier.examples import Text
from library.models import BarredWord, Document, Keywords, KeywordSample, Priority, Stage, bulk, locked
from library.services.base import locks, work
from library.services.documents import keyword_sample
from library.services.documents.keyword_forms import LONGEST, tidied
from library.services.documents.reading import LONG

if TYPE_CHECKING:
    from classifier.keywords import Keyword

BATCH = 200
MOST_PRINTED = 30


class Bars:
    """Some barred words, ready to be tried on many keywords."""

    def __init__(self, barred: Iterable[BarredWord]) -> None:
        self.state = {(one.pk, one.in_phrases) for one in barred}
        self._by_form: dict[str, list[BarredWord]] = defaultdict(list)
        for one in barred:
            for form in one.forms:
                self._by_form[form].append(one)
        self._lengths = {len(form.split()) for form in self._by_form}

    def against(self, text: str, key: str) -> list[int]:
        """The ids of those that bar a keyword."""
        if not self._by_form:
            return []
        return [
            one.pk
            for words in (key.split(), text.lower().replace("-", " ").split())
            for length in self._lengths
            for start in range(len(words) - length + 1)
            for one in self._by_form.get(" ".join(words[start : start + length]), ())
            if one.in_phrases or length == len(words)
        ]


@dataclass
class _Found:
    bars: Bars = field(default_factory=lambda: Bars(BarredWord.objects.all()))
    keywords: list[Keywords] = field(default_factory=list)
    sample: list[KeywordSample] = field(default_factory=list)


def find_pending_keywords(priority: Priority = Priority.AGAIN) -> int:
    """Do one batch. Returns how many documents it took; 0 if none is waiting."""
    with work.claim(Stage.KEYWORDS, count=BATCH, priority=priority) as batch:
        if batch.hopeless:
            edited = Keywords.objects.filter(edited=True).in_bulk(batch.ids)
            _write(batch, _Found(keywords=[edited.get(key, Keywords(pk=key, texts=[], keys=[])) for key in batch.ids]))
        elif batch.ids:
            _write(batch, _find(batch.ids))
    return len(batch.ids)


def keywords_of(document: Document) -> list[str]:
    """For many documents, use `prefetch_related("keywords")`."""
    return document.keywords.texts if hasattr(document, "keywords") else []


def _find(ids: list[int]) -> _Found:
    from classifier.keywords.candidates import Candidates
    from classifier.keywords.grammar import key_in_text
    from classifier.keywords.phrases import ranked_keywords

    edited = dict(Keywords.objects.filter(pk__in_array=ids, edited=True).values_list("pk", "texts"))
    documents = Document.objects.filter(pk__in_array=ids).order_by("language")
    rows = documents.values("language", "id", "title", "abstract", "content__text", "authors", "author_keywords")
    found = _Found()
    for language, group in groupby(rows, key=lambda row: row["language"]):
        own = list(group)
        candidates = Candidates(list(map(_text, own)), language)
        usage, sample = keyword_sample.usage_with([row["id"] for row in own], candidates)
        found.sample += sample
        for row, ranked in zip(own, ranked_keywords(candidates, usage), strict=True):
            if (texts := edited.get(row["id"])) is None:
                found.keywords.append(_chosen(row, ranked, found.bars))
            else:
                keys = [key_in_text(text, language) for text in texts]
                found.keywords.append(Keywords(pk=row["id"], texts=texts, keys=keys, edited=True))
    return found


def _text(row: Any) -> Text:
    """Where the title and the abstract are known, a long text's cover and preliminaries have nothing to add."""
    text = row["content__text"]
    if row["title"] and row["abstract"] and len(text) >= LONG:
        from library.formats.describing.gist import main_text

        text = main_text(text)
    return Text(row["title"], f"{row['abstract']}\n\n{text}")


def _chosen(row: Any, ranked: Iterable["Keyword"], bars: Bars) -> Keywords:
    """The printed keywords, and then the best of the text's own."""
    from classifier.keywords.grammar import key_in_text
    from classifier.keywords.phrases import LIMIT, without_names

    language = row["language"]
    given = [text for text in map(tidied, row["author_keywords"][:MOST_PRINTED]) if 0 < len(text) <= LONGEST]
    printed = [(text, key_in_text(text, language)) for text in given]
    own = ((keyword.text, keyword.key) for keyword in without_names(ranked, row["authors"]))
    chosen: dict[str, str] = {}
    barred_by: set[int] = set()
    for number, (text, key) in enumerate(chain(printed, own), 1):
        if against := bars.against(text, key):
            barred_by.update(against)
        elif text.lower() not in map(str.lower, given) or number <= len(printed):
            chosen.setdefault(key, text)
        if number >= len(printed) and len(chosen) >= LIMIT:
            break
    return Keywords(pk=row["id"], texts=list(chosen.values()), keys=list(chosen), barred_by=sorted(barred_by))


@transaction.atomic
def _write(batch: work.Batch, found: _Found) -> None:
    locks.share(locks.Lock.BARRED_WORDS)
    if set(BarredWord.objects.values_list("pk", "in_phrases")) != found.bars.state:
        return  # the batch is given back, and done again with the words that are barred now
    locked(Document.objects.filter(pk__in_array=batch.ids).values_list("id"))  # so that none is purged meanwhile
    kept = batch.finish(batch.ids)
    Keywords.objects.filter(pk__in_array=kept).delete()
    bulk.insert([keywords for keywords in found.keywords if keywords.pk in kept])
    keyword_sample.write(kept, found.sample)
