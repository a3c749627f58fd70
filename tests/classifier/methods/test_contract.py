"""What every method must do, in every language."""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from classifier.examples import ClassifierError, Example, Text
from classifier.methods import METHODS, method_class
from classifier.model.promise import find_policy
from classifier.model.saved import load_model, save_model
from classifier.sparse import indicator
from classifier.training.trainer import train

DEMO = Path(__file__).parents[3] / "library" / "demo"
LANGUAGES = ("en", "tr", "vi")
CHEAP = [name for name in METHODS if name != "doc2vec-cnn"]
# Each fit of the CNN starts TensorFlow, and what depends on the language is shared with its four siblings.
CASES = [(name, language) for name in CHEAP for language in LANGUAGES]
CASES.append(pytest.param("doc2vec-cnn", "tr", marks=pytest.mark.slow))
ODD_TEXTS = [
    Text("", ""),
    Text("", "?! 123 \x00 \ud800"),
    Text("图书馆", "qqq " * 20_000),
    Text("", "a" * 50_000),
]


def options_for(name):
    """The paper's Doc2Vec settings need far more text than the demo has."""
    options = {"architecture": "dbow", "min_count": 2, "epochs": 100} if name.startswith("doc2vec") else {}
    return options | ({"cnn_epochs": 8} if name == "doc2vec-cnn" else {})


@cache
def demo(language):
    """Sixty examples to learn from and twenty to test on. The topics' ids are not their columns."""
    records = [json.loads(line) for line in (DEMO / f"{language}.jsonl").read_text("utf-8").splitlines()]
    records = sorted((record for record in records if record.get("topics")), key=lambda r: r["topics"])
    names = sorted({record["topics"][0] for record in records})
    examples = [
        Example(key, Text(r["title"], r["text"]), (70 - 10 * names.index(r["topics"][0]),))
        for key, r in enumerate(records)
    ]
    return [e for e in examples if e.key % 4], [e for e in examples if not e.key % 4]


@cache
def trained(name, language):
    try:
        method_class(name).check_trainable()
    except ClassifierError as error:
        pytest.skip(str(error))
    return train(demo(language)[0], language, name, options_for(name), folds=2)


def new_texts(language):
    return [example.text for example in demo(language)[1]]


@pytest.mark.parametrize(("name", "language"), CASES)
class TestATrainedModel:
    def test_files_new_documents_far_better_than_chance(self, name, language):
        predictions = trained(name, language).predict(new_texts(language))
        assert sum(p.topics == e.topics for p, e in zip(predictions, demo(language)[1], strict=True)) >= 12

    def test_gives_chances_best_first(self, name, language):
        for prediction in trained(name, language).predict(new_texts(language)):
            chances = [chance for _, chance in prediction.ranking]
            assert chances == sorted(chances, reverse=True)
            assert 0 < prediction.confidence == chances[0] <= sum(chances) <= 1 + 1e-6

    def test_archives_nothing_on_the_evidence_of_sixty_documents(self, name, language):
        model = trained(name, language)
        assert model.held_out.evaluation().documents == 60
        assert find_policy(model.held_out, 0.98).threshold is None

    def test_judges_what_is_familiar_as_the_default_method_does(self, name, language):
        model, default = trained(name, language), trained("linear", language)
        assert model.familiarity is not None
        np.testing.assert_allclose(model.familiarity.centres, default.familiarity.centres, atol=0.05)

    def test_scores_a_text_the_same_alone_and_in_any_batch(self, name, language):
        scorer, texts = trained(name, language).scorer, new_texts(language)[:6]
        alone = np.vstack([scorer.score([text]) for text in texts])
        np.testing.assert_allclose(scorer.score(texts[::-1])[::-1], alone, atol=1e-4)

    def test_scores_odd_texts_and_an_empty_batch(self, name, language):
        scorer = trained(name, language).scorer
        assert np.isfinite(scorer.score(ODD_TEXTS)).all()
        assert scorer.score([]).shape == (0, 4)

    def test_is_the_same_after_saving(self, name, language, tmp_path):
        model = trained(name, language)
        with (tmp_path / "model").open("w+b") as file:
            save_model(model, file)
            file.seek(0)
            loaded = load_model(file)
        assert loaded.predict(new_texts(language)) == model.predict(new_texts(language))
        assert loaded.details == json.loads(json.dumps(model.details))


def fitted(name, topics, columns):
    method = method_class(name)("en", **options_for(name))
    method.fit([example.text for example in demo("en")[0][: len(topics)]], indicator(topics, columns))
    return method


@pytest.mark.parametrize("name", CHEAP)
class TestAMethod:
    def test_never_prefers_a_topic_that_had_no_documents(self, name):
        topics = [[(0, 1, 3, 4)[number // 15]] for number in range(60)]
        assert 2 not in fitted(name, topics, 5).score(new_texts("en")).argmax(axis=1)

    def test_learns_from_documents_with_several_topics(self, name):
        topics = [[number // 15, 4] if number < 15 else [number // 15] for number in range(60)]
        scores = fitted(name, topics, 5).score(new_texts("en"))
        assert scores[:5, 4].mean() > scores[5:, 4].mean()

    def test_learns_from_one_document_a_topic(self, name):
        assert np.isfinite(fitted(name, [[0], [1]], 2).score(new_texts("en"))).all()


@pytest.mark.parametrize("name", METHODS)
def test_an_unknown_or_senseless_option_is_refused(name):
    with pytest.raises(ClassifierError, match="no option colour"):
        method_class(name)("en", colour="red")
    for option in method_class(name).defaults if name != "linear" else ():
        for value in ("many", -1, None, [1], 1.5):
            with pytest.raises(ClassifierError, match=f"option {option} must be"):
                method_class(name)("en", **{option: value})


@pytest.mark.parametrize("name", [name for name in CHEAP if name != "linear"])
def test_training_can_be_cancelled_inside_a_fold(name):
    reports = []

    def cancel(*report):
        if report in reports:  # nothing has advanced, so this comes from within the method
            raise InterruptedError
        reports.append(report)

    with pytest.raises(InterruptedError):
        train(demo("en")[0], "en", name, options_for(name), progress=cancel)


@pytest.mark.slow
def test_another_process_trains_the_same_models():
    program = (
        "import json; from tests.classifier.methods.test_contract import *;"
        "print(json.dumps({n: trained(n, 'en').scorer.score(new_texts('en')).tolist() for n in CHEAP}))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "4242"}
    output = subprocess.check_output([sys.executable, "-c", program], env=environment, cwd=DEMO.parents[1])
    for name, scores in json.loads(output).items():
        np.testing.assert_allclose(trained(name, "en").scorer.score(new_texts("en")), scores, atol=1e-5)


@pytest.mark.parametrize("name", ["linear", "keywords"])
def test_a_library_of_two_topics_knows_a_text_on_neither(name):
    examples, others = ([e for e in part if e.topics[0] >= 60] for part in demo("en"))
    concert = Text(
        "",
        "The violinist played a long slow sonata by Brahms while the audience listened in the old concert hall, "
        "and many people said that the music was the best they had heard this year.",
    )
    predictions = train(examples, "en", name).predict([concert, *(example.text for example in others)])
    assert [prediction.problem for prediction in predictions] == ["off_topic"] + [""] * len(others)
