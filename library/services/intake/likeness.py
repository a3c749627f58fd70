"""Whether two catalogue entries that are not equal still describe one document."""

import re
from collections.abc import Callable
from difflib import SequenceMatcher

from library.formats.record import Record
from library.services.topics.topic_tree import loose_key

COMPARED_CHARACTERS = 2000
# What it adds that two rows stand in the same place of their lists.
_SAME_PLACE = 0.5


def resembles(one: Record, other: Record, *, same_place: bool = False) -> bool:
    """Whether more speaks for it than against. A field that either lacks says nothing.

    So a shared title outweighs another year, but not another author or another text.
    """
    weights = []
    for name, (agree, weight_for, weight_against) in _EVIDENCE.items():
        ours, theirs = _written(one, name), _written(other, name)
        if ours and theirs:
            weights.append(weight_for if ours == theirs or agree(ours, theirs) else -weight_against)
    return max(weights, default=0) >= 1 and sum(weights) + _SAME_PLACE * same_place > 0


def is_by_others(one: Record, other: Record) -> bool:
    """Whether both name their authors and year, and share neither."""
    if not (one.authors and other.authors and one.date and other.date):
        return False
    return not (_same_year(one.date, other.date) or _same_people(_written(one, "authors"), _written(other, "authors")))


def _written(record: Record, name: str) -> str:
    value = record.file.name if name == "filename" and record.file else getattr(record, name)
    return ("\n".join(value) if isinstance(value, list) else value or "")[:COMPARED_CHARACTERS]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", loose_key(text))


def _nearly_equal(one: list[str], other: list[str]) -> bool:
    return SequenceMatcher(None, " ".join(one)[:200], " ".join(other)[:200], autojunk=False).ratio() >= 0.8


def _same_title(one: str, other: str) -> bool:
    """But for a slip of the pen or a subtitle. Volume 1 is not volume 2."""
    shorter, longer = sorted((_words(one), _words(other)), key=len)
    numbers = [[word for word in words if re.fullmatch(r"\d+|[ivx]+", word)] for words in (shorter, longer)]
    return (
        bool(shorter)
        and numbers[0] == numbers[1]
        and (longer[: len(shorter)] == shorter or _nearly_equal(shorter, longer))
    )


def _same_people(one: str, other: str) -> bool:
    ours, theirs = (sorted({word for word in _words(names) if len(word) > 1}) for names in (one, other))
    return bool(ours and theirs) and (
        set(ours) <= set(theirs) or set(theirs) <= set(ours) or _nearly_equal(ours, theirs)
    )


def _same_wording(one: str, other: str) -> bool:
    ours, theirs = set(_words(one)), set(_words(other))
    return len(ours & theirs) > 0.7 * min(len(ours), len(theirs))


def _same_year(one: str, other: str) -> bool:
    return one[:4] == other[:4]


def _share_a_number(one: str, other: str) -> bool:
    ours, theirs = ({"".join(_words(line)) for line in numbers.split("\n")} for numbers in (one, other))
    return not ours.isdisjoint(theirs)


# How each field is compared, and what it weighs if it agrees and if it does not.
_EVIDENCE: dict[str, tuple[Callable[[str, str], bool], float, float]] = {
    "title": (_same_title, 2, 2),
    "text": (_same_wording, 3, 2),
    "abstract": (_same_wording, 3, 2),
    "identifiers": (_share_a_number, 2, 2),
    "id": (str.__eq__, 2, 0),
    "filename": (str.__eq__, 2, 0),
    "authors": (_same_people, 1, 2),
    "date": (_same_year, 0.75, 0.5),
    "publisher": (_same_title, 0.5, 0.5),
}
