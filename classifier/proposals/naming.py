"""What a group is about, in words that a person reads."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.examples import Text
from classifier.keywords import find_keywords
from classifier.languages import analyser_for
from classifier.proposals.space import Space
from classifier.sparse import steps, with_values

KEYWORDS = 12
_READ, _READ_CHARACTERS = 50, 2000  # of a group's documents, for their keywords
_OF_EACH, _CANDIDATES = 20, 200
_ELSEWHERE = 4  # how much more a keyword's use outside the group counts against it
_UNSEEN_PHRASE = 0.2
_NAME_KEYWORDS, _NAME_CHARACTERS = 3, 40


def keywords_of(space: Space, sample: Sequence[Text], rows: NDArray[np.intp]) -> list[str]:
    """A group's keywords, best first. It is given as its rows of the space's sample, the most typical first.

    A few documents' own keywords supply readable words. All the documents say which of those mark the group out.
    """
    return _ranked(space, _candidates(sample, rows, space.language), rows)


def name_from(keywords: Sequence[str], language: str) -> str:
    """The first few keywords that do not repeat each other's words, as in "Oil, barrel, opec"."""
    analyser, chosen, used = analyser_for(language), list[str](), set[str]()
    for keyword in keywords:
        stems = analyser.stems(analyser.words(keyword))
        if not chosen or (used.isdisjoint(stems) and len(", ".join([*chosen, keyword])) <= _NAME_CHARACTERS):
            chosen.append(keyword)
            used.update(stems)
    name = ", ".join(chosen[:_NAME_KEYWORDS])
    # Where I is the capital of the dotless i, as in Turkish, that of i keeps its dot.
    return ("İ" if name[0] == "i" != analyser.normalise("I") else name[0].upper()) + name[1:]


def _candidates(sample: Sequence[Text], rows: NDArray[np.intp], language: str) -> dict[str, float]:
    """Keywords as they are usually written, each with the share of the documents read that have it."""
    # Spread over the group, since its very most typical documents often tell of one event.
    read = [sample[row] for row in rows[:: max(1, len(rows) // _READ)][:_READ].tolist()]
    forms: dict[str, list[str]] = defaultdict(list)
    for found in find_keywords([Text(text.title, text.body[:_READ_CHARACTERS]) for text in read], language, _OF_EACH):
        for keyword in found:
            forms[keyword.key].append(keyword.text)
    commonest = sorted(forms.values(), key=len, reverse=True)[:_CANDIDATES]
    return {Counter(written).most_common(1)[0][0]: len(written) / len(read) for written in commonest}


def _ranked(space: Space, candidates: dict[str, float], rows: NDArray[np.intp]) -> list[str]:
    if not (words := list(candidates)):
        return []
    counted = space.count([Text("", word) for word in words])
    # A document has a keyword if it has all its terms. One with a term too rare for the space is in none.
    needed = steps(counted[:, space.vocabulary.meaningful].indptr)
    single_words = np.flatnonzero(space.vocabulary.meaningful[: len(space.vocabulary.words)])
    met = _ones(space.terms) @ _ones(counted[:, space.columns]).T
    has_word = with_values(met, (met.data == needed[met.indices]).astype(np.float32))
    inside = has_word[rows].sum(axis=0)
    share, elsewhere = inside / len(rows), (has_word.sum(axis=0) - inside) / max(met.shape[0] - len(rows), 1)
    scores = (share - elsewhere) * share / (share + _ELSEWHERE * elsewhere + 1e-9) * np.sqrt(list(candidates.values()))
    # Of a phrase that stands in only one text, just the words were counted, wherever they stand.
    scores[needed < 2 * steps(counted[:, single_words].indptr) - 1] *= _UNSEEN_PHRASE
    return [words[place] for place in np.argsort(-scores, kind="stable")[:KEYWORDS].tolist() if scores[place] > 0]


def _ones(matrix: csr_array) -> csr_array:
    return with_values(matrix, np.ones_like(matrix.data))
