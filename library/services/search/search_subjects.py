"""The topics that a query names.

Names are looked up in the trees when the query is made, so no change to a topic touches the index.
"""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, product

from classifier.languages import ANALYSERS, analyser_for, fold
from classifier.search.query import SUBJECT, All, Clause, Condition, Either, Forms, Not, words_in
from classifier.search.terms import Word, accents_of, analyse
from library.services.topics.schemes import all_schemes
from library.services.topics.topic_node import TopicNode
from library.services.topics.topic_tree import TopicTree, current_tree

_LONGEST_NAME = 8  # words of a query that are tried as one name
_BEGINNING = 3  # letters by which a name's word is found for a prefix
_INDEXING = threading.Lock()  # a large scheme's names take seconds, which searches that come together spend once

Topics = frozenset[tuple[int, int]]  # each its scheme's id and its own


@dataclass(frozen=True)
class Mention:
    """Some neighbouring clauses of a query, which the documents under these topics meet."""

    clauses: Sequence[Clause]
    topics: Topics
    whole: bool  # they are a whole name, not part of one


class Subjects:
    def __init__(self) -> None:
        self._trees = {scheme.pk: current_tree(scheme.pk) for scheme in all_schemes()}
        with _INDEXING:
            for tree in self._trees.values():
                tree.index(_keys)

    def languages(self) -> set[str]:
        """Those in which a topic has a name."""
        return {language for tree in self._trees.values() for language in tree.index(_languages)}

    def mentions(self, query: Condition) -> list[Mention]:
        """A name counts anywhere among the words. Part of one counts only if it has all the words beside it."""
        found = []
        for run in filter(None, _runs(query)):
            for start, size in product(range(len(run)), range(1, _LONGEST_NAME + 1)):
                if start + size <= len(run):
                    found.append(self._mention(run[start : start + size], whole=True))
            found.append(self._mention(run, whole=False))
        return [mention for mention in found if mention.topics]

    def _mention(self, clauses: Sequence[Clause], whole: bool) -> Mention:
        named = _named if whole else _partly_named
        topics = {(key, tree.live(topic)) for key, tree in self._trees.items() for topic in named(tree, clauses)}
        return Mention(clauses, frozenset((key, topic) for key, topic in topics if topic), whole)

    def within(self, mention: Mention) -> set[int]:
        """Its topics, and all that are narrower."""
        return {key for scheme_id, topic in mention.topics for key in self._trees[scheme_id].with_subtopics(topic)}


def _runs(condition: Condition) -> Iterator[list[Clause]]:
    """The clauses that may name a topic, with plain words that stand side by side kept together."""
    match condition:
        case Clause(field="" | "subject"):
            yield [condition]
        case Not(part):
            yield from _runs(part)
        case Either(parts):
            yield from chain.from_iterable(map(_runs, parts))
        case All(parts):
            run: list[Clause] = []
            for part in parts:
                if isinstance(part, Clause) and not (part.field or part.phrase):
                    run.append(part)
                else:
                    yield from (run, *_runs(part))
                    run = []
            yield run


def _readings(clauses: Sequence[Clause]) -> Iterator[list[Forms]]:
    for language in clauses[0].readings:
        words, stop_words = words_in(clauses, language), analyser_for(language).stop_words
        if clauses[0].field or any(forms[0].spelled not in stop_words for forms in words):
            yield words


def _named(tree: TopicTree, clauses: Sequence[Clause]) -> Iterator[int]:
    accents = any(clause.has_accents for clause in clauses)
    for words in _readings(clauses):
        yield from tree.index(_keys).get(_name_key([forms[0] for forms in words], accents), ())
    if clauses[0].field == SUBJECT:
        yield from (topic.pk for topic in tree.with_notation(clauses[0].text))


def _partly_named(tree: TopicTree, clauses: Sequence[Clause]) -> Iterator[int]:
    index = tree.index(_keys)
    if clauses[0].phrase and not clauses[0].field:
        return  # its words must be side by side
    for words in _readings(clauses):
        language, each = words[0][0].language, []
        for clause in clauses:
            own = clause.readings.get(language, [])
            for forms in own:
                each.append({key for form in forms for key in index.get(_word_key(form, clause.has_accents), ())})
            if clause.prefix and own:
                letters = fold(own[-1][0].spelled)
                each[-1] = {
                    key
                    for key in index.get(letters[:_BEGINNING], ())
                    if any(fold(word.spelled).startswith(letters) for word in chain(*_names(tree.topics[key])))
                }
        yield from set.intersection(*each)


def _word_key(word: Word, accents: bool) -> str:
    return f"{word.language}:{word.stem}:{accents_of(word.spelled[: word.firm_letters]) if accents else ''}"


def _name_key(words: Sequence[Word], accents: bool) -> str:
    return "=" + " ".join(_word_key(word, accents) for word in words)


def _languages(topic: TopicNode) -> set[str]:
    """A name that states no language is read in each that the library has rules for."""
    stated = {*topic.names, *topic.alternative_names} - {""}
    return stated if topic.name in topic.names.values() and "" not in topic.alternative_names else {*stated, *ANALYSERS}


def _names(topic: TopicNode) -> Iterator[tuple[Word, ...]]:
    names = [*topic.names.items(), *((code, name) for code, own in topic.alternative_names.items() for name in own)]
    for code, name in names if topic.name in topic.names.values() else [("", topic.name), *names]:
        yield from (analyse(name, language) for language in ([code] if code else ANALYSERS))


def _keys(topic: TopicNode) -> Iterator[str]:
    """A topic that was merged into another still leads there."""
    if topic.undone or (topic.retired_at and not topic.merged_into_id):
        return
    for words in _names(topic):
        yield from (fold(word.spelled)[:_BEGINNING] for word in words)
        for accents in (False,) if all(word.spelled.isascii() for word in words) else (False, True):
            yield _name_key(words, accents)
            yield from (_word_key(word, accents) for word in words)
