import io
import random
import string
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.examples import ClassifierError, Example, Text
from classifier.model import saved
from classifier.model.promise import find_policy
from classifier.model.saved import load_model, save_model
from classifier.training.trainer import train
from tests.classifier.collection import collection, text_on, words_of
from tests.classifier.languages.test_detection import PAGES

EXAMPLES = collection({1: 80, 2: 80, 3: 80})


@pytest.fixture(scope="module")
def model():
    return train(EXAMPLES, "en")


@pytest.fixture(scope="module")
def file(model):
    buffer = io.BytesIO()
    save_model(model, buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        (text_on(1).body, ""),
        ("", "empty"),
        (" 12 | 14.5 | the \n", "empty"),
        (PAGES["tr"], "wrong_language"),
        (PAGES["fr"], "wrong_language"),
        (text_on(1).body + " " + PAGES["vi"].encode().decode("cp1252", "replace") * 3, "garbled"),
        ("".join(random.Random(0).choices(string.ascii_lowercase + "    ", k=600)), "garbled"),
        (text_on(1).body + " " + "güç gün göz süt üç köy ".encode().decode("cp1252") * 2, "garbled"),
        (text_on(9).body, "off_topic"),
        (text_on(1, length=9, share=1).body + " bugün hava çok güzel ve sıcak", "off_topic"),
    ],
    ids=lambda value: value[:14],
)
def test_a_text_that_cannot_be_trusted_says_why(model, body, problem):
    assert model.predict([Text("", body)])[0].problem == problem


def test_documents_on_an_unknown_topic_are_not_archived(model):
    policy = find_policy(model.held_out, 0.95)
    archived = [
        sum(not policy.reason(p) for p in model.predict([text_on(topic, seed=seed) for seed in range(100)]))
        for topic in (1, 9)
    ]
    assert archived[0] > 85
    assert archived[1] == 0


def test_a_borderline_document_is_worth_most_to_review(model):
    clear, borderline, foreign = model.predict([text_on(1), text_on(1, 2), Text("", PAGES["tr"])])
    assert borderline.worth > clear.worth > foreign.worth


def test_the_ranking_is_as_long_as_asked():
    model = train(collection(dict.fromkeys(range(15), 4)), "en", folds=2)
    assert [len(model.predict([text_on(1)], limit)[0].ranking) for limit in (1, 5, 14, 99)] == [1, 5, 14, 15]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.sampled_from([*words_of(1)[:3], *words_of(2)[:3], *" \n,“”'İ\x00\ud800", " ", " "])).map("".join))
def test_any_text_gets_the_same_answer_alone_as_in_a_batch_and_words_that_stand_in_it(model, body):
    text = Text("", body)
    (alone,), (_, among, _) = model.predict([text]), model.predict([text_on(1), text, text_on(2)])
    assert (alone.topics, alone.problem, alone.confidence) == (
        among.topics,
        among.problem,
        pytest.approx(among.confidence),
    )
    assert all(word in body for word, _ in model.explain([text], [alone.topics])[0].words)


def test_words_are_given_as_they_stand_in_the_text():
    bodies = {1: ["borsa faiz oranı", "faiz oranı düştü"], 2: ["maç takım", "takım gol"]}
    examples = [Example(t * 10 + n, Text("", b), (t,)) for t, own in bodies.items() for n, b in enumerate(own)]
    text = Text("“BORSA’da”", "Bugün ve yarın (Faiz oranı) ile takım")
    for_one, for_two = train(examples, "tr").explain([text, text], [[1], [2, 999]])
    assert {word for word, _ in for_one.words} == {"BORSA’da", "Faiz oranı"}
    assert for_two.words == [("takım", 1.0)]


def test_a_prediction_can_bring_the_explanation_of_its_topics(model):
    texts = [text_on(1), Text("“…”", f"{words_of(2)[0]}–{words_of(2)[1]} – {text_on(2).body}"), Text("", "")]
    plain, explained = model.predict(texts), model.predict(texts, explain=True)
    assert [prediction._replace(explanation=None) for prediction in explained] == plain
    assert [prediction.explanation for prediction in explained] == [*model.explain(texts[:2], [[1], [2]]), None]


def test_the_most_similar_documents_come_first(model):
    (explanation,) = model.explain([EXAMPLES[100].text], [[2]])
    assert explanation.similar[0] == (100, pytest.approx(1, abs=0.05))
    assert [EXAMPLES[key].topics for key, _ in explanation.similar] == [(2,)] * 3


def test_threads_can_share_a_model(model):
    texts = [Text(f"new{seed}", text_on(1 + seed % 3, seed=seed).body) for seed in range(60)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: model.predict([text])[0].topics, texts)) == [(1,), (2,), (3,)] * 20


def test_a_loaded_model_answers_as_the_saved_one_did(model, file):
    loaded, texts = load_model(io.BytesIO(file)), [text_on(1), text_on(2, 3), Text("", "")]
    assert loaded.predict(texts) == model.predict(texts)
    assert loaded.explain(texts, [[1], [2], []]) == model.explain(texts, [[1], [2], []])
    assert loaded.held_out.evaluation() == model.held_out.evaluation()
    assert find_policy(loaded.held_out, 0.9) == find_policy(model.held_out, 0.9)


def test_a_newer_format_is_refused(file, monkeypatch):
    monkeypatch.setattr(saved, "FORMAT_VERSION", 0)
    with pytest.raises(ClassifierError, match="newer version"):
        load_model(io.BytesIO(file))


def test_a_damaged_file_is_refused(file):
    flipped = file[:2000] + bytes([file[2000] ^ 1]) + file[2001:]
    for damaged in (b"", b"not a model", file[: len(file) // 2], flipped):
        with pytest.raises(ClassifierError, match="damaged"):
            load_model(io.BytesIO(damaged))


def test_predicting_does_not_import_scikit_learn(file):
    script = """import io, sys
from classifier.examples import Text
from classifier.model.saved import load_model
load_model(io.BytesIO(sys.stdin.buffer.read())).predict([Text("", "word")])
print("sklearn" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", script], input=file, capture_output=True).stdout == b"False\n"
