"""Words that a library does not want among its keywords."""

from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db import transaction

from library.models import Action, BarredWord
from library.services.base import audit, locks
from library.services.base.errors import LibraryError
from library.services.documents import keyword_forms, keyword_sweeps

MOST = 5000


@transaction.atomic
def bar(word: str, user: User | None, *, in_phrases: bool = True) -> tuple[BarredWord, bool]:
    """Also returns whether it is new. Barring a word again only changes `in_phrases`."""
    from classifier.keywords.keys import key_of  # numpy, which most commands do without

    if not (word := keyword_forms.tidied(word)):
        raise LibraryError("Write the word or phrase that is to be barred.")
    if len(word) > keyword_forms.LONGEST:
        raise LibraryError(f"A keyword can have up to {keyword_forms.LONGEST} characters. Shorten “{word[:40]}…”.")
    locks.take(locks.Lock.BARRED_WORDS)
    earlier = BarredWord.objects.filter(key=key_of(word, "en")).first()
    if earlier and earlier.in_phrases == in_phrases:
        return earlier, False
    if not earlier and BarredWord.objects.count() >= MOST:
        raise LibraryError(f"A library can bar up to {MOST} words. Allow some of them again first.")
    barred = earlier or BarredWord(word=word, key=key_of(word, "en"), user=user)
    barred.forms, barred.in_phrases = sorted({*(barred.forms or ()), *keyword_forms.forms_of(word)}), in_phrases
    barred.save()
    audit.record(Action.BAR_WORD, barred.word)
    keyword_sweeps.start(barred.pk, user)
    return barred, not earlier


def bar_all(words: Iterable[str], user: User | None, *, in_phrases: bool = True) -> list[BarredWord]:
    with transaction.atomic():
        return [bar(word, user, in_phrases=in_phrases)[0] for word in words]


@transaction.atomic
def allow(barred_id: int, user: User | None) -> BarredWord | None:
    """None if it is not barred."""
    locks.take(locks.Lock.BARRED_WORDS)
    if barred := BarredWord.objects.filter(pk=barred_id).first():
        BarredWord.objects.filter(pk=barred_id).delete()
        audit.record(Action.ALLOW_WORD, barred.word)
        keyword_sweeps.start(barred_id, user)
    return barred
