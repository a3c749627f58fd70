"""The readings of a Turkish word: zeyrek's dictionary and grammar, under a quicker search that changes neither."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

# No real word is longer, and the search grows quickly with length.
LONGEST_WORD = 40

Sounds = frozenset[Any]  # what decides the form of the next suffix: the last vowel, voicing


def readings_of(word: str) -> list[Any]:
    """Every way to read a normalised word as a root and suffixes, as zeyrek's `SingleAnalysis`."""
    if len(word) > LONGEST_WORD:
        return []
    try:
        return _analyser()._parse(word)
    except ValueError:  # zeyrek cannot attach a suffix to a root that has no vowel
        return []


@cache
def _analyser() -> Any:
    """zeyrek 0.1.3, repaired so that its answers depend neither on earlier words nor on the hash seed."""
    from zeyrek import MorphAnalyzer, attributes, lexicon, morphotactics

    # Its cache hands out sets that the callers then change.
    morphotactics.calculate_phonetic_attributes = attributes.calculate_phonetic_attributes.__wrapped__
    dictionary = lexicon.RootLexicon.default_text_dictionaries()
    for entry in dictionary.items:
        # Sound changes are applied in the order of a set, but ret must be voiced before it is doubled: reddi.
        entry.attributes = dict.fromkeys(sorted(entry.attributes, key=lambda change: change.value)).keys()
    analyser = MorphAnalyzer(dictionary)
    # Its own search changes the dictionary's sets, logs every step, and raises for a word of over 30 possible roots.
    analyser.analyzer.search = _search
    return analyser


def _search(paths: list[Any]) -> Iterator[Any]:
    """From a path for each root that the word starts with, those that suffixes lead to the word's end."""
    from zeyrek.attributes import PhoneticAttribute

    for path in paths:
        path.phonetic_attributes = frozenset(path.phonetic_attributes)
    for path in paths:  # the list grows as it is read
        tail, sounds = path.tail, path.phonetic_attributes
        if not tail and path.terminal and PhoneticAttribute.CannotTerminate not in sounds:
            yield path
            continue
        for suffix, within, at_end in _suffixes(path.current_state, sounds, tail[:1]):
            if tail.startswith(suffix.surface) and suffix.lexical_transition.can_pass(path):
                paths.append(path.copy(suffix, at_end if tail == suffix.surface else within))


@lru_cache(maxsize=100_000)
def _suffixes(state: Any, sounds: Sounds, letter: str) -> list[tuple[Any, Sounds, Sounds]]:
    """The suffixes that may follow and fit the next letter, with the sounds after each within a word and at its end."""
    from zeyrek.attributes import PhoneticAttribute, calculate_phonetic_attributes
    from zeyrek.morphotactics import SurfaceTransition, generate_surface

    # -cik must be followed by a consonant or nothing, and its other form, -ciğ, by a vowel.
    expected = {
        "LAST_VOICED": {PhoneticAttribute.ExpectsConsonant},
        "LAST_NOT_VOICED": {PhoneticAttribute.ExpectsVowel, PhoneticAttribute.CannotTerminate},
    }
    found = []
    for transition in state.outgoing:
        if not transition.has_surface_form:
            found.append((SurfaceTransition("", transition), sounds, sounds))
        elif letter and (written := generate_surface(transition, sounds))[:1] in (letter, ""):
            added = expected.get(transition.last_template_token.type_, set())
            within, at_end = (
                frozenset(after) - {PhoneticAttribute.CannotTerminate} | added
                for after in (calculate_phonetic_attributes.__wrapped__(written, sounds), sounds)
            )
            found.append((SurfaceTransition(written, transition), within, at_end))
    return found
