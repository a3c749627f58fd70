"""Which of a record's titles, abstracts and subjects are in its own language."""

from collections.abc import Sequence
from typing import Any

from classifier.languages import detect_language
from library.formats.record import InLanguage

_MOST_TOLD_APART = 20
_TELLING_LENGTH = 80  # characters from which a note's language can be told


def by_language(
    language: str, titles: Sequence[InLanguage], abstracts: Sequence[InLanguage]
) -> tuple[dict[str, Any], str]:
    """The record's fields of titles and abstracts, and the language that they are in, if that is known.

    Without a stated `language`, that of the first title counts.
    """
    titles, abstracts = _told_apart(titles, 0), _told_apart(abstracts, _TELLING_LENGTH)
    title = next(iter(_own(titles, language)), None)
    language = language or (title["language"] if title else "")
    own = _own(abstracts, language)
    languages = {one["language"] for one in own}
    fields = {
        "title": title["text"] if title else "",
        "other_titles": [one for one in titles if one is not title],
        "abstract": "\n\n".join(one["text"] for one in own),
        "other_abstracts": _joined([one for one in abstracts if one["language"] not in languages]),
    }
    return fields, language


def foreign(stated: Sequence[str], language: str) -> set[str]:
    """Of its subjects' languages, those that only repeat in translation what the record says in its own."""
    return set(stated) - {"", language} if language and language in stated else set()


def _own(texts: Sequence[InLanguage], language: str) -> list[InLanguage]:
    """Those in the language, with any that state none. Failing both, those in the first one's language."""
    own = sorted((one for one in texts if one["language"] in (language, "")), key=lambda one: not one["language"])
    return own or [one for one in texts if one["language"] == texts[0]["language"]]


def _told_apart(texts: Sequence[InLanguage], shortest: int) -> list[InLanguage]:
    """Repositories often mark all values with one language, or none. Then the words must tell."""
    distinct = list({one["text"]: one for one in texts if one["text"]}.values())
    if not 1 < len(distinct) <= _MOST_TOLD_APART or len({one["language"] for one in distinct}) > 1:
        return distinct
    telling = [one["text"] for one in distinct if len(one["text"]) >= shortest and len(one["text"].split()) > 1]
    found = {text: detect_language(text) for text in telling} if len(telling) > 1 else {}
    if len(set(found.values())) < 2:
        return distinct
    return [{"language": found.get(one["text"], ""), "text": one["text"]} for one in distinct]


def _joined(notes: list[InLanguage]) -> list[InLanguage]:
    languages = dict.fromkeys(one["language"] for one in notes)
    return [
        {"language": own, "text": "\n\n".join(one["text"] for one in notes if one["language"] == own)}
        for own in languages
    ]
