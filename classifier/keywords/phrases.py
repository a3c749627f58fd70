"""From ranked words to the keywords that a person reads."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from classifier.examples import Text
from classifier.keywords.textrank import Ranking, textrank
from classifier.keywords.words import Word, words_of

LIMIT = 12
LONGEST_PHRASE = 3
# In a text of more content words than this, words that meet only once are neighbours by chance.
SHORT_TEXT = 25


@dataclass(frozen=True, slots=True)
class Keyword:
    text: str
    key: str  # the same in every document, whichever form each one uses: price, prices
    weight: float  # its share of the document's TextRank


def find_keywords(texts: Sequence[Text], language: str, limit: int = LIMIT) -> list[list[Keyword]]:
    """Each text's keywords, best first."""
    documents = [words_of(text, language) for text in texts]
    rankings = textrank([[word.key for word in words if word] for words in documents])
    return [_keywords(words, ranking, limit) for words, ranking in zip(documents, rankings, strict=True)]


def _keywords(words: list[Word | None], ranking: Ranking, limit: int) -> list[Keyword]:
    scores = dict(zip(ranking.words[: 2 * limit], ranking.scores.tolist(), strict=False))
    forms: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for run in _runs(words, scores):
        written = [word.text for word in run[:-1]] + [run[-1].head if len(run) > 1 else run[-1].text]
        forms[tuple(word.key for word in run)][" ".join(written)] += 1
    counts = {keys: written.total() for keys, written in forms.items()}
    enough = 1 if sum(map(bool, words)) <= SHORT_TEXT else 2

    # A word shares its score among its occurrences. A phrase takes those it covers, the commonest first.
    free = {key: counts[key,] for key in scores}
    weights = {}
    phrases = [keys for keys in counts if len(keys) > 1 and counts[keys] >= enough]
    for keys in sorted(phrases, key=lambda keys: (-counts[keys], -len(keys))):
        # Where nothing is repeated, a long run of words is more likely a clause than a term.
        if all(free[key] >= counts[keys] for key in keys) and (counts[keys] > 1 or len(keys) == 2):
            weights[keys] = sum(scores[key] * counts[keys] / counts[key,] for key in keys)
            for key in keys:
                free[key] -= counts[keys]
    weights |= {(key,): scores[key] * left / counts[key,] for key, left in free.items() if left}

    # pyvi may join a name in one place and leave it as a phrase in another.
    found: dict[str, Keyword] = {}
    for keys in sorted(weights, key=lambda keys: -weights[keys]):
        found.setdefault(" ".join(keys), Keyword(_usual(forms[keys]), " ".join(keys), weights[keys]))
    return list(found.values())[:limit]


def _runs(words: list[Word | None], ranked: dict[str, float]) -> Iterator[list[Word]]:
    """Every ranked word, and every short run of different ranked words that nothing parts."""
    for start, first in enumerate(words):
        if first is None or first.key not in ranked:
            continue
        run = [first]
        yield run
        for word in words[start + 1 : start + LONGEST_PHRASE]:
            if not (word and run[-1].leads and word.key in ranked) or any(word.key == w.key for w in run):
                break
            run = [*run, word]
            yield run


def _usual(forms: Counter[str]) -> str:
    return min(forms, key=lambda form: (-forms[form], len(form), form))
