import io
import random
from dataclasses import replace

import numpy as np
import pytest

from classifier.evaluation.ranking import ranking_figures
from classifier.examples import Concept, Example, Scope, Text
from classifier.model.promise import Terms, find_policy
from classifier.model.saved import load_model, save_model
from classifier.training.trainer import train
from tests.classifier.thesaurus import CONCEPTS, FIRST, WORDS, concepts, name_of, records, words_of

pytestmark = pytest.mark.xdist_group("subject model")
NEVER_USED = FIRST + CONCEPTS - 1
NEW = records(300, seed=1)


@pytest.fixture(scope="module")
def model():
    return train(records(700), "en", concepts=concepts(), subjects=True)


def ranked(predictions):
    return [[topic for topic, _ in prediction.ranking] for prediction in predictions]


def test_it_ranks_new_records_as_well_as_its_held_out_figures_say(model):
    found = ranking_figures([one.topics for one in NEW], ranked(model.predict([one.text for one in NEW], 10)))
    assert found.ndcg_at_10 > 0.95
    assert model.held_out.evaluation().ranking.ndcg_at_10 == pytest.approx(found.ndcg_at_10, abs=0.03)


def test_it_ticks_about_as_many_subjects_as_the_indexers_gave(model):
    ticked = [len(prediction.topics) for prediction in model.predict([one.text for one in NEW])]
    assert np.mean(ticked) == pytest.approx(2.2, abs=0.3)


def test_labels_that_have_nothing_to_do_with_the_texts_promise_nothing():
    examples = records(600)
    shuffled = random.Random(0).sample([one.topics for one in examples], len(examples))
    held_out = train(
        [replace(e, topics=t) for e, t in zip(examples, shuffled, strict=True)], "en", concepts=concepts()
    ).held_out
    assert held_out.evaluation().ranking.precision_at_1 < 0.1
    assert not find_policy(held_out, 0.5, Terms(subjects=True)).archives


def test_a_concept_that_no_record_has_is_suggested_by_its_name(model):
    [prediction] = model.predict([Text(name_of(NEVER_USED).title(), NEW[0].text.body)], explain=True)
    assert NEVER_USED in prediction.topics
    assert prediction.explanation.grounds[NEVER_USED].name == name_of(NEVER_USED).title()


def test_a_suggestion_without_its_name_is_explained_by_words_and_by_records_that_have_it(model):
    text, labels = Text("", " ".join(words_of(FIRST))), {one.key: one.topics for one in records(700)}
    [prediction] = model.predict([text], explain=True)
    grounds = prediction.explanation.grounds[FIRST]
    assert (prediction.topics, grounds.name, len(grounds.words), len(grounds.similar)) == ((FIRST,), "", 3, 3)
    assert set(grounds.words) < set(words_of(FIRST))
    assert all(FIRST in labels[key] for key in grounds.similar)
    assert model.explain([text], [[FIRST, -5]])[0].grounds == {FIRST: grounds}


def test_a_text_gets_the_same_alone_as_in_a_batch_and_from_the_saved_model(model):
    file = io.BytesIO()
    save_model(model, file)
    file.seek(0)
    loaded, texts = load_model(file), [one.text for one in NEW[:20]]
    for together, text in zip(model.predict(texts, 3), texts, strict=True):
        assert dict(loaded.predict([text], 3)[0].ranking) == pytest.approx(dict(together.ranking), abs=1e-4)
    assert loaded.held_out.rankings == model.held_out.rankings


def test_a_barred_concept_leaves_the_others_chances_as_they_were(model):
    [whole] = model.predict([NEW[1].text], 6)
    [rest] = model.predict([NEW[1].text], 5, scope=Scope(barred=frozenset(whole.topics[:1])))
    assert [topic for topic, _ in rest.ranking] == [topic for topic, _ in whole.ranking[1:]]
    assert dict(rest.ranking) == pytest.approx(dict(whole.ranking[1:]), abs=1e-3)


@pytest.mark.parametrize("limit", [50, 2**60])
def test_a_long_ranking_only_adds_to_a_short_one(model, limit):
    texts = [one.text for one in NEW[:5]]
    for short, long in zip(model.predict(texts, 15), model.predict(texts, limit), strict=True):
        assert long._replace(ranking=long.ranking[:15]) == short
        assert 50 <= len(dict(long.ranking)) == len(long.ranking) <= limit
        assert long.ranking == sorted(long.ranking, key=lambda entry: -entry[1])


def test_a_request_can_be_held_to_a_branch(model):
    branch = frozenset(range(FIRST, FIRST + 30))
    predictions = model.predict([one.text for one in NEW], scope=Scope(branch=branch))
    assert set().union(*ranked(predictions)) <= branch
    first = [p.topics[0] in one.topics for p, one in zip(predictions, NEW, strict=True) if branch & set(one.topics)]
    assert np.mean(first) > 0.95


@pytest.mark.parametrize("learned", [0, 700])
def test_a_correction_helps_the_next_similar_text_and_no_other(model, learned):
    model = model if learned else train([], "en", concepts=concepts(), subjects=True)
    words = WORDS[-12:] if learned else WORDS[100:112]
    similar, other = Text("", " ".join(words[2:])), NEW[2].text
    helped = model.corrected([Example(77_777, Text("", " ".join(words)), (NEVER_USED,))])
    before, after = model.predict([similar, other], 10), helped.predict([similar, other], 10, explain=True)
    assert NEVER_USED not in ranked(before)[0]
    assert NEVER_USED in ranked(after)[0][:3]
    assert after[0].explanation.grounds[NEVER_USED].similar == (77_777,)
    assert after[1].topics == before[1].topics


def test_a_corrected_record_no_longer_vouches_for_its_old_subjects(model):
    old = records(700)[3]
    [why] = model.corrected([replace(old, topics=(NEVER_USED,))]).explain([old.text], [[*old.topics, NEVER_USED]])
    assert [old.key in grounds.similar for grounds in why.grounds.values()] == [False, False, True]


@pytest.mark.parametrize("count", [1, 9, 12, 40])
def test_the_first_few_records_do_not_spoil_what_the_names_give(count):
    model = train(records(count), "en", concepts=concepts(), subjects=True)
    assert model.predict([Text(name_of(NEVER_USED), "")])[0].topics[0] == NEVER_USED


@pytest.mark.parametrize(
    ("text", "problem"), [(Text("", ""), "empty"), (Text("", "of the 12"), "empty"), (Text("zzyzx", ""), "off_topic")]
)
def test_a_text_with_nothing_to_go_by_gets_no_subject(model, text, problem):
    [prediction] = model.predict([text], explain=True)
    assert (prediction.topics, prediction.ranking, prediction.problem) == ((), [], problem)


def test_a_classification_gives_one_class_whose_rivals_share_what_is_left():
    tree = [replace(concept, broader=(concept.topic // 10,)) for concept in concepts()]
    model = train(records(600, each=1), "en", concepts=tree + [Concept(group) for group in range(100, 140)])
    new = records(100, seed=1, each=1)
    predictions = model.predict([one.text for one in new], 40)
    assert np.mean([p.topics == one.topics for p, one in zip(predictions, new, strict=True)]) > 0.95
    assert max(sum(dict(prediction.ranking).values()) for prediction in predictions) < 1.0001


def test_a_text_that_is_unlike_every_record_gets_no_subject_assigned_however_plainly_it_names_one(model):
    policy = find_policy(model.held_out, 0.8, Terms(subjects=True))
    usual, strange = model.predict([NEW[1].text, Text(name_of(NEVER_USED), "")], 15)
    assert (policy.reason(usual), policy.reason(strange), strange.topics) == ("", "unsure", (NEVER_USED,))


@pytest.mark.parametrize("of_another_language", [0, 600])
def test_headings_that_the_records_brought_do_not_give_the_held_out_answers_away(of_another_language):
    def with_own_heading(examples, first):
        return [
            Example(one.key, Text(name_of(topic), one.text.body), (*one.topics[:2], topic))
            for topic, one in enumerate(examples, first)
        ]

    old, new = with_own_heading(records(320), 2000), with_own_heading(NEW, 2400)
    known = {topic for one in old for topic in one.topics}.union(range(3000, 3000 + of_another_language))
    headings = [Concept(topic, (name_of(topic),), from_record=True) for topic in known]
    model = train(old, "en", concepts=headings, subjects=True)
    found = ranking_figures([one.topics for one in new], ranked(model.predict([one.text for one in new], 10)))
    assert model.held_out.evaluation().ranking.ndcg_at_10 == pytest.approx(found.ndcg_at_10, abs=0.05)
