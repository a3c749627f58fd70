"""The language of a catalogue record, which may state several, or a placeholder such as "|||" or "other"."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from classifier.examples import ClassifierError
from classifier.languages import language_code


def first_language(stated: Iterable[str]) -> str:
    """The code of the first that is a language. With none it is "", and the text will show the language."""
    return next(filter(None, map(_code, stated)), "")


@lru_cache(maxsize=1024)
def _code(stated: str) -> str:
    with suppress(ClassifierError):
        return language_code(stated)
    return ""
