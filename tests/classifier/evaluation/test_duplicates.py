import unicodedata
from dataclasses import replace

from classifier.evaluation.duplicates import distinct
from classifier.evaluation.folds import split
from classifier.examples import Example, Text
from tests.classifier.collection import collection


def test_texts_that_differ_only_in_typing_count_once():
    texts = [Text("Tiếng", "Việt, nam"), Text("", unicodedata.normalize("NFD", "tiếng  việt\r\nNAM."))]
    examples, _ = distinct([Example(key, text, (1,)) for key, text in enumerate(texts)])
    assert [example.key for example in examples] == [0]


def test_a_checked_label_stands_for_its_duplicates_before_a_bulk_acceptance():
    text = Text("", "same")
    examples, _ = distinct([Example(1, text, (1,), evidence=False), Example(2, text, (1,))])
    assert [example.key for example in examples] == [2]


def test_documents_without_text_or_topics_are_left_out():
    assert distinct([Example(1, Text("", " .\n"), (1,)), Example(2, Text("", "text"), ())])[0] == []


def test_duplicates_share_a_fold_however_they_are_chained():
    given = collection({1: 20, 2: 20})
    given[1] = replace(given[1], same_as=0)
    given[2] = replace(given[2], same_as=1)
    given[30] = replace(given[30], text=given[2].text)
    given[5], given[25] = replace(given[5], same_as=999), replace(given[25], same_as=999)
    examples, groups = distinct(given)
    fold_of = {examples[row].key: f for f, (_, held) in enumerate(split(examples, groups, 20)) for row in held}
    assert len(fold_of) == 40
    assert len({fold_of[key] for key in (0, 1, 2, 30)}) == 1
    assert fold_of[5] == fold_of[25]
