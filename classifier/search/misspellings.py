"""Words of the index that a misspelt one may stand for."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from string import ascii_lowercase

from classifier.languages import fold
from classifier.search.terms import Span, beginning_with, word_of

SHORTEST = 3
_LONG = 7  # a word of so many letters may have two mistakes
_MOST = 8

# The terms within some spans, each with the number of documents that have it.
Listing = Callable[[Sequence[Span]], Counter[str]]


def likely_terms(word: str, languages: Iterable[str], listed: Listing) -> Iterator[list[str]]:
    """For a normalised word, groups of terms that are ever less likely. Accents are no mistakes."""
    plain = fold(word)
    beginning_alike = listed([beginning_with(plain[:2])])
    yield _commonest(plain, beginning_alike, 1)
    stems = {word_of(other, language).stem for other in _other_beginnings(plain) for language in languages}
    yield _commonest(plain, listed([beginning_with(f"{stem} ") for stem in stems]), 1)
    if len(plain) >= _LONG:
        yield _commonest(plain, beginning_alike, 2)


def _commonest(plain: str, terms: Counter[str], mistakes: int) -> list[str]:
    from rapidfuzz.distance import OSA

    near = Counter[str]()
    for term, count in terms.items():
        spelled = term[term.rindex(" ") + 1 :]
        if abs(len(spelled) - len(plain)) <= mistakes and OSA.distance(plain, fold(spelled)) == mistakes:
            near[term] = count
    return [term for term, _count in near.most_common(_MOST)]


def _other_beginnings(word: str) -> set[str]:
    """With one mistake in its first two letters undone."""
    others = set()
    for head, tail in ((word[:cut], word[cut:]) for cut in (0, 1)):
        others |= {head + tail[1:], head + tail[1::-1] + tail[2:]}
        others |= {head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:])}
    return others
