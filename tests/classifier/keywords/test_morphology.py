from zeyrek import attributes, lexicon, morphotactics, rulebasedanalyzer

from classifier.keywords import morphology


def described(readings):
    return [(reading.dict_item.id_, [(part.id_, text) for part, text in reading.morphemes]) for reading in readings]


def test_the_search_finds_what_zeyreks_own_finds(monkeypatch):
    common = (lexicon.RootLexicon.RESOURCES_DIR / "tr" / "first-10K").read_text("utf-8").split()
    words = [*common[::25], "kitapçık", "kitapçığı", "kitapçığ", "geleceğim", "gelecekler", "reddi", "tbmmye", "bana"]
    found = {word: described(morphology.readings_of(word)) for word in words}
    assert sum(map(bool, found.values())) > 300

    # zeyrek's search must be given copies of the sets that it changes.
    uncached = attributes.calculate_phonetic_attributes.__wrapped__
    copied = property(lambda path: set(path._sounds), lambda path, sounds: setattr(path, "_sounds", set(sounds)))
    monkeypatch.setattr(rulebasedanalyzer, "calculate_phonetic_attributes", uncached)
    monkeypatch.setattr(morphotactics.SearchPath, "phonetic_attributes", copied, raising=False)
    monkeypatch.setattr(rulebasedanalyzer.RuleBasedAnalyzer, "prune_cyclic_paths", lambda _, paths: paths)
    monkeypatch.setattr(rulebasedanalyzer.logger, "disabled", True)
    monkeypatch.delattr(morphology._analyser().analyzer, "search")
    assert found == {word: described(morphology.readings_of(word)) for word in words}
