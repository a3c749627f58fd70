"""A thesaurus that has no records yet, after a librarian's first decision."""

from classifier.examples import Example, Text
from classifier.training.trainer import train
from tests.classifier.thesaurus import CONCEPTS, FIRST, WORDS, concepts, records


def test_the_only_record_does_not_speak_for_texts_that_share_a_word_with_it():
    given, shared = FIRST + CONCEPTS - 1, "report"
    others = [Text("", f"{one.text.whole} {shared}") for one in records(40, seed=1) if given not in one.topics]
    model = train([], "en", concepts=concepts(), subjects=True, unlabelled=others)
    helped = model.corrected([Example(77_777, Text("", " ".join([*WORDS[100:112], shared])), (given,))])
    assert not any(given in prediction.topics for prediction in helped.predict(others, 10))
