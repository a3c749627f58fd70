import random
from collections import Counter

import pytest

from classifier.examples import Text
from classifier.proposals import proposing
from classifier.proposals.closeness import blend, closeness, lay_out, links
from classifier.proposals.naming import name_from
from tests.classifier.collection import WORDS, collection, words_of


def reader(texts):
    return lambda keys: {key: texts[key] for key in keys if texts[key]}


def propose(texts, known=()):
    return proposing.propose("en", range(len(texts)), reader(texts), known)


def texts_on(sizes):
    """Each text, and its topic. Commas keep a keyword to one word."""
    examples = collection(sizes, share=0.5)
    return [Text("", e.text.body.replace(" ", ", ")) for e in examples], [e.topics[0] for e in examples]


def topics_in(groups, topics):
    return [dict(Counter(topics[key] for key in group.keys)) for group in groups]


@pytest.mark.parametrize("sizes", [{0: 15, 1: 12, 2: 9}, {0: 60, 1: 50, 2: 40, 3: 30, 4: 20, 5: 15, 6: 12}])
def test_it_finds_the_groups_and_how_many_there_are_and_names_each_by_its_own_words(sizes):
    texts, topics = texts_on(sizes)
    groups = propose(texts)
    assert topics_in(groups, topics) == [{topic: size} for topic, size in sizes.items()]
    for topic, group in enumerate(groups):
        assert set(group.keywords[:8]) <= set(words_of(topic))
        assert group.name == ", ".join(group.keywords[:3]).capitalize()


def test_there_are_at_most_twenty_groups_and_they_cover_every_topic():
    texts, topics = texts_on(dict.fromkeys(range(26), 15))
    groups = propose(texts)
    assert len(groups) == 20
    assert {topics[key] for group in groups for key in group.keys} == set(range(26))


def test_texts_beyond_the_sample_are_put_into_its_groups(monkeypatch):
    monkeypatch.setattr(proposing, "SAMPLE", 60)
    sizes = {0: 70, 1: 60, 2: 50, 3: 40, 4: 30}
    texts, topics = texts_on(sizes)
    assert topics_in(propose(texts), topics) == [{topic: size} for topic, size in sizes.items()]


def test_groups_that_known_texts_fall_into_are_not_proposed():
    texts, topics = texts_on({0: 40, 1: 40, 2: 20})
    known, waiting = texts[:30] + texts[40:70], [*range(30, 40), *range(70, 100)]
    assert topics_in(proposing.propose("en", waiting, reader(texts), known), topics) == [{2: 20}]


def test_a_missing_topic_is_proposed_although_a_few_known_texts_lie_among_its_own():
    texts, topics = texts_on({0: 40, 1: 40, 2: 36})
    known, waiting = texts[:30] + texts[40:70] + texts[80:87], [*range(30, 40), *range(70, 80), *range(87, 116)]
    assert topics_in(proposing.propose("en", waiting, reader(texts), known), topics) == [{2: 29}]


def test_a_text_between_two_groups_or_like_none_or_gone_is_left_out_and_a_copy_is_not_typical():
    texts, _topics = texts_on({0: 15, 1: 12, 2: 12, 3: 11, 4: 10})
    best = propose(texts)[0].keys[0]
    between = Text("", ", ".join(map(", ".join, zip(words_of(1), words_of(2), strict=True))))
    texts += [texts[best], between, Text("", "zebra quagga"), None]
    groups = propose(texts)
    assert sorted(key for group in groups for key in group.keys) == list(range(61))
    assert groups[0].keys[-1] in (best, 60)


@pytest.mark.parametrize(
    "bodies", [[], ["one"], [""] * 20, ["the and of"] * 20, ["same old words"] * 20, WORDS[:20], ["1 2 3"] * 20]
)
def test_texts_with_nothing_to_tell_them_apart_give_no_group(bodies):
    assert propose([Text("", body) for body in bodies]) == []


@pytest.mark.parametrize("seed", range(10))
def test_whatever_the_texts_no_text_is_in_two_groups_and_a_second_run_agrees(seed):
    chance = random.Random(seed)
    words = WORDS[: chance.choice([2, 5, 40])]
    texts = [Text("", ", ".join(chance.choices(words, k=chance.randrange(6)))) for _ in range(chance.randint(3, 40))]
    groups = propose(texts)
    keys = [key for group in groups for key in group.keys]
    assert len(keys) == len(set(keys))
    assert all(group.name and group.terms and len(group.keys) >= 3 for group in groups)
    assert propose(texts) == groups


def test_a_split_parts_two_topics_and_loses_no_text():
    texts, topics = texts_on({0: 30, 1: 20})
    assert topics_in(proposing.split("en", range(50), reader(texts)), topics) == [{0: 30}, {1: 20}]
    assert proposing.split("en", range(5), reader(texts)) == []


def test_a_name_repeats_no_word_and_has_its_languages_capital():
    assert name_from(["oil", "oil prices", "barrel", "opec", "crude"], "en") == "Oil, barrel, opec"
    assert name_from(["income"], "en") == "Income"
    assert name_from(["ihracat", "fiyat"], "tr") == "İhracat, fiyat"


def test_close_groups_are_linked_and_lie_next_to_each_other_on_the_map():
    groups = [{f"field {number % 6}": 4.0, f"own {number}": 3.0} for number in range(12)]
    assert closeness(groups[0], groups[6]) == pytest.approx(0.64)
    assert closeness(blend([(groups[0], 3), (groups[1], 1)]), groups[0]) == pytest.approx(1)  # its two heaviest terms
    assert sorted(link[:2] for link in links(groups)) == [(number, number + 6) for number in range(6)]
    places = lay_out(groups, 7)
    assert len(set(places)) == 12

    def apart(step):
        pairs = zip(places, places[step:], strict=False)
        return sum(abs(complex(*one) - complex(*other)) for one, other in pairs) / (12 - step)

    assert apart(6) < apart(1) / 2
