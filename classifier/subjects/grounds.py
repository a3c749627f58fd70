"""Why each concept was suggested: its name in the text, the words, or the similar records that have it."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from classifier.examples import Explanation, Grounds
from classifier.features.tokens import trimmed
from classifier.features.vocabulary import Vocabulary
from classifier.sparse import largest, ranges, row_sums
from classifier.subjects.first_look import FirstLook
from classifier.subjects.tables import Lookup, Pairs, row_numbers

_WORDS, _SIMILAR = 3, 3  # for a concept
_ALL_WORDS, _LEADERS = 8, 5  # for a text, and the concepts that those come from


def explain(
    look: FirstLook, vocabulary: Vocabulary, asked: Sequence[Sequence[int]], ids: NDArray[np.int64]
) -> list[Explanation]:
    """`asked` has each text's concepts, the best first. `ids` are the topics that the concepts stand for."""
    rows = np.arange(len(asked)).repeat([len(own) for own in asked])
    concepts = np.array([concept for own in asked for concept in own], np.intp)
    pairs = Pairs.of(look.texts.mentions.counts.shape, (rows, concepts))
    names, words, similar = _names(look, pairs), _words(look, vocabulary, pairs), _similar(look, pairs)
    places, nearest, explanations = iter(pairs.find(rows, concepts).tolist()), look.query.nearest, []
    for row, own in enumerate(asked):
        grounds, weights = {}, defaultdict[str, float](float)
        for rank, (concept, place) in enumerate(zip(own, places, strict=False)):
            name, telling = names.get(place, ""), words[place]
            others = tuple(word for word, _ in telling if word.lower() not in name.lower())
            beside = None if name or others or similar[place] else _partner(look, concept, own)
            grounds[int(ids[concept])] = Grounds(
                name, others, tuple(similar[place]), None if beside is None else int(ids[beside])
            )
            for word, weight in telling if rank < _LEADERS else ():
                weights[word] += weight / (rank + 1)
        total, start = sum(weights.values()), nearest.indptr[row]
        weightiest = sorted(weights, key=weights.__getitem__, reverse=True)[:_ALL_WORDS]
        closest = slice(start, min(start + _SIMILAR, nearest.indptr[row + 1]))
        keys, likeness = look.query.neighbours.keys[nearest.indices[closest]], nearest.data[closest].astype(float)
        explanations.append(
            Explanation(
                [(word, round(weights[word] / total, 4)) for word in weightiest],
                list(zip(keys.tolist(), likeness.clip(max=1).round(4).tolist(), strict=True)),
                grounds,
            )
        )
    return explanations


def _names(look: FirstLook, pairs: Pairs) -> dict[int, str]:
    mentions = look.texts.mentions
    places = pairs.find(row_numbers(mentions.counts), mentions.counts.indices)
    asked = places < len(pairs)
    first, last = mentions.spans[asked].T
    tokens, sizes = iter(mentions.tokens_at(ranges(first, last - first + 1))), (last - first + 1).tolist()
    return {place: _phrase(islice(tokens, size)) for place, size in zip(places[asked].tolist(), sizes, strict=True)}


def _phrase(tokens: "islice[str]") -> str:
    """A token that holds two words is given for both."""
    words: list[str] = []
    for token in tokens:
        if not words or words[-1] != token:
            words.append(token)
    return trimmed(" ".join(words))


def _words(look: FirstLook, vocabulary: Vocabulary, pairs: Pairs) -> dict[int, list[tuple[str, float]]]:
    """The words that a text shares with a concept's records or, if it has none, with its names."""
    records, thesaurus, reading = look.query.neighbours.records, look.query.thesaurus, look.texts.reading
    lookup, count = Lookup(look.query.terms), len(vocabulary.words)
    found: dict[int, list[tuple[str, float]]] = defaultdict(list)
    profiles = look.query.neighbours.profiles_of(pairs.concepts)
    for concepts, factors in ((profiles, records.profile_factors), (thesaurus.terms[pairs.concepts], None)):
        which, terms, ours, theirs = lookup.shared(pairs, concepts)
        support = ours * theirs * (records.sizes == 0 if factors is None else factors)[pairs.concepts[which]]
        # A single syllable is seldom a word, and a pair of words seldom a phrase.
        support *= (terms >= count) if look.texts.by_syllables else (terms < count)
        best = largest(which.searchsorted(np.arange(len(pairs) + 1)), support, _WORDS)[0]
        places = vocabulary.first_places(reading.stream, pairs.rows[which[best]], terms[best])
        written = reading.tokens_at(places)
        if look.texts.by_syllables:
            written = list(map(" ".join, zip(written, reading.tokens_at(places + 1), strict=True)))
        for place, word, weight in zip(which[best].tolist(), written, support[best].tolist(), strict=True):
            found[place].append((trimmed(word), weight))
    _add_lookalikes(look, vocabulary, pairs, found)
    return found


def _add_lookalikes(
    look: FirstLook, vocabulary: Vocabulary, pairs: Pairs, found: dict[int, list[tuple[str, float]]]
) -> None:
    """For a concept that shares no word with the text: the word that is spelled most like its name."""
    bare = np.array([place for place in range(len(pairs)) if place not in found], np.intp)
    thesaurus, reading, words = look.query.thesaurus, look.texts.reading, look.query.telling_words
    sizes = np.diff(words.indptr)[pairs.rows[bare]]
    tried, which = words.indices[ranges(words.indptr[pairs.rows[bare]], sizes)], bare.repeat(sizes)
    if not len(tried):
        return
    common = thesaurus.pieces_of_words[tried] * thesaurus.pieces[pairs.concepts[which]]
    best = largest(which.searchsorted(np.arange(len(pairs) + 1)), row_sums(common.indptr, common.data), 1)[0]
    written = reading.tokens_at(vocabulary.first_places(reading.stream, pairs.rows[which[best]], tried[best]))
    for place, word in zip(which[best].tolist(), written, strict=True):
        found[place].append((trimmed(word), 0.01))


def _similar(look: FirstLook, pairs: Pairs) -> dict[int, list[int]]:
    votes, found = look.query.neighbours.votes(look.query.nearest), defaultdict[int, list[int]](list)
    places = pairs.find(votes.rows, votes.concepts)
    asked = places < len(pairs)
    for place, key in zip(
        places[asked].tolist(), look.query.neighbours.keys[votes.records[asked]].tolist(), strict=True
    ):
        if len(found[place]) < _SIMILAR:
            found[place].append(key)
    return found


def _partner(look: FirstLook, concept: int, others: Sequence[int]) -> int | None:
    tables = (look.query.thesaurus.links, look.query.neighbours.records.partners)
    linked = {other for table in tables for other in table.indices[table.indptr[concept] : table.indptr[concept + 1]]}
    return next((other for other in others if other in linked), None)
