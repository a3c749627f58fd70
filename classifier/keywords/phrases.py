"""From ranked words to the keywords that a person reads."""

from collections import defaultdict
from collections.abc import Sequence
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
    forms = _forms(words, scores)
    counts = {keys: len(written) for keys, written in forms.items()}
    enough = 1 if len(words) - words.count(None) <= SHORT_TEXT else 2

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
        if len(found) < limit and (key := " ".join(keys)) not in found:
            found[key] = Keyword(_usual(forms[keys]), key, weights[keys])
    return list(found.values())


def _forms(words: list[Word | None], ranked: dict[str, float]) -> dict[tuple[str, ...], list[str]]:
    """Every ranked word and every short unbroken run of them, with the spelling of each occurrence."""
    forms: dict[tuple[str, ...], list[str]] = defaultdict(list)
    places = {place: word for place, word in enumerate(words) if word and word.key in ranked}
    for start, last in places.items():
        keys: tuple[str, ...] = (last.key,)
        written = last.text
        forms[keys].append(written)
        while len(keys) < LONGEST_PHRASE and last.leads and (word := places.get(start + len(keys))):
            if word.key in keys:
                break
            keys += (word.key,)
            forms[keys].append(f"{written} {word.head}")
            written, last = f"{written} {word.text}", word
    return forms


def _usual(forms: list[str]) -> str:
    return min(set(forms), key=lambda form: (-forms.count(form), len(form), form))
