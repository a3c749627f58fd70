"""The evidence that costs more, which only a text's best candidates get. It also sets them against each other."""

import numpy as np

from classifier.sparse import row_sums, steps
from classifier.subjects.query import Query
from classifier.subjects.tables import Lookup, Pairs, Signs, Vector, entries, log_of

_LEADERS = 10
_COMPARED = ("whole_profile", "title_profile", "all_telling", "meaning", "worthy_words")


def second_look(query: Query, pairs: Pairs, chances: Vector) -> Signs:
    """`chances` are those that the first look gave."""
    records, thesaurus, concepts = query.neighbours.records, query.thesaurus, pairs.concepts
    lookup = Lookup(query.terms)
    which, terms, ours, theirs = lookup.shared(pairs, query.neighbours.profiles_of(concepts))
    titles, factors = Lookup(query.titles), records.profile_factors[concepts]
    telling = theirs / (records.term_totals[terms] + theirs + 0.3)
    leaders = pairs.table(chances, _LEADERS)
    own = pairs.values_in(leaders)
    under = (leaders @ thesaurus.broader).tocsr()
    signs = {
        "whole_profile": pairs.sums(which, ours * theirs) * factors,
        "title_profile": pairs.sums(which, titles.at(pairs.rows[which], terms) * theirs) * factors,
        "most_telling": log_of(pairs.maxima(which, telling), 0.01),
        "all_telling": log_of(pairs.sums(which, ours * telling), 0.003),
        "meaning": records.meanings.likeness(query.strongest, pairs),
        "whole_pieces": Lookup(query.pieces).products(pairs, thesaurus.pieces),
        "follows": log_of(pairs.values_in((leaders @ records.followers).tocsr()), 0.003),
        "leads": log_of(Lookup(leaders).products(pairs, records.followers), 0.003),
        "above_leaders": pairs.values_in(under),
        "under_leaders": Lookup(leaders).products(pairs, thesaurus.broader),
        "beside_leaders": Lookup(under).products(pairs, thesaurus.broader)
        - own * steps(thesaurus.broader.indptr)[concepts],
        "related_to_leaders": Lookup(leaders).products(pairs, thesaurus.related),
        "named_like_leaders": Lookup((leaders @ thesaurus.words).tocsr()).products(pairs, thesaurus.words) - own,
        "expected": log_of(row_sums(pairs.starts, chances), 0.1)[pairs.rows],
        **_of_words(query, pairs, lookup, titles),
        **records.common.signs(query.counts, pairs, thesaurus.broader),
    }
    return signs | {f"{name}_behind": pairs.behind_best(signs[name]) for name in _COMPARED}


def _of_words(query: Query, pairs: Pairs, lookup: Lookup, titles: Lookup) -> Signs:
    """For a name whose words stand apart in the text, or only some of them."""
    records, names = query.neighbours.records, query.thesaurus.words
    which, places = entries(names, pairs.concepts)
    rows, words, weights = pairs.rows[which], names.indices[places], names.data[places]
    in_text, in_title = lookup.at(rows, words), titles.at(rows, words)
    needed, worth = weights * records.word_need[words], records.word_worth[words]
    total, count = pairs.sums(which, needed) + 1e-6, pairs.sums(which, np.ones(len(which))) + 1e-6
    return {
        "covered": pairs.sums(which, needed * (in_text > 0)) / total,
        "covered_by_title": pairs.sums(which, needed * (in_title > 0)) / total,
        "whole_words": pairs.sums(which, weights * in_text),
        "worthy_words": pairs.sums(which, weights * in_text * np.sqrt(worth)),
        "title_words": pairs.sums(which, weights * in_title),
        "worth": log_of(pairs.sums(which, worth) / count, 0.01),
        "need": pairs.sums(which, records.word_need[words]) / count,
        "rarity": pairs.sums(which, records.weights[words]) / count,
        "words_in_use": pairs.sums(which, np.log1p(records.word_uses[1][words])) / count,
        "name_length": np.log1p(count),
    }
