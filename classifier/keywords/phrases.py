"""From a text's noun phrases to the keywords that a person reads."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from classifier.examples import Text
from classifier.keywords.candidates import Candidates, Numbers
from classifier.keywords.grammar.parts import wording_of
from classifier.keywords.usage import Usage
from classifier.keywords.weights import scores_of
from classifier.languages import plain_form

LIMIT = 12
BLOCK = 200  # texts that are read together
SHORTLIST = 40
# Taken off the score of a phrase for each better one that it lies in, or that lies in it.
OVERLAP = 0.5
NEAR = 1.5  # how much lower a whole phrase may score than its piece, and still take its place


@dataclass(frozen=True, slots=True)
class Keyword:
    text: str
    key: str  # the same in every document, whichever form each one uses: price, prices
    weight: float  # from 0 to 1: how likely an indexer is to choose it


def find_keywords(
    texts: Sequence[Text], language: str, limit: int = LIMIT, usage: Usage | None = None
) -> list[list[Keyword]]:
    """Each text's keywords, best first. Without a library's `usage`, texts are weighed against their neighbours."""
    found = []
    for start in range(0, len(texts), BLOCK):
        candidates = Candidates(texts[start : start + BLOCK], language)
        ranked = ranked_keywords(candidates, usage or Usage(candidates.terms()))
        found += [list(islice(keywords, limit)) for keywords in ranked]
    return found


def ranked_keywords(candidates: Candidates, usage: Usage) -> list[Iterator[Keyword]]:
    """For each text, its keywords as far as they are asked for."""
    signs = candidates.signs(usage)
    scores = scores_of(signs, candidates.language, candidates.sizes[candidates.owners])
    scores[signs["all vague"] > 0] = -np.inf
    return [_choose(candidates, scores, candidates.rows_of(text)) for text in range(len(candidates.sizes))]


def without_names(keywords: Iterable[Keyword], authors: Sequence[str]) -> Iterator[Keyword]:
    """A single word stays, since a surname may be the subject too: Stone, Kaya."""
    names = [set(re.findall(r"\w+", plain_form(author))) for author in authors[:50]]
    for keyword in keywords:
        words = set(re.findall(r"\w+", plain_form(keyword.text))) if names else set()
        # Without accents, two Vietnamese syllables of a name could be many a word.
        if not any(len(words) > 1 and len(words) >= min(len(name), 3) and words <= name for name in names):
            yield keyword


def _choose(candidates: Candidates, scores: Numbers, rows: slice) -> Iterator[Keyword]:
    shortlist = rows.start + np.argsort(-scores[rows], kind="stable")[:SHORTLIST]
    shortlist = shortlist[np.isfinite(scores[shortlist])]
    # Spaces at both ends let one key be sought in another by whole words.
    keys = [f" {key} " for key in candidates.keys_of(shortlist)]
    left, counts = scores[shortlist].tolist(), candidates.counts[shortlist].tolist()
    while left and (score := max(left)) > -math.inf:
        best = left.index(score)
        key = keys[best]
        related = [place for place, other in enumerate(keys) if other in key or key in other]
        # A repeated phrase that always stands in the same longer one is only a piece of that.
        wholes = [place for place in related if counts[place] == counts[best] > 1 and left[place] > score - NEAR]
        if (whole := max(wholes, key=lambda place: len(keys[place]), default=best)) != best and key in keys[whole]:
            left[best], left[whole] = -math.inf, score
            continue
        for place in related:
            other = keys[place]
            if other in key:
                # One that never occurs outside the chosen phrase is only a piece of it.
                is_piece = other == key or counts[place] <= counts[best]
                left[place] -= math.inf if is_piece else OVERLAP
            else:
                left[place] -= OVERLAP
        forms = [wording_of(phrase) for phrase in candidates.occurrences_of(shortlist[best])]
        usual = min(forms, key=lambda form: (-forms.count(form), len(form), form)) if forms[1:] else forms[0]
        yield Keyword(usual, key.strip(), 1 / (1 + math.exp(-score)))
