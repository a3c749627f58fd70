import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.keywords import profiles as module
from classifier.keywords.profiles import Link, ProfileKeyword, Use, Worded, make_profiles


def test_a_profile_ranks_what_is_common_in_the_topic_and_rare_elsewhere():
    shares = {"report": {9: 1}, "price": {9: 0.5}}
    own = [Worded(["report", "price"], ["report", "prices"]), Worded(["price", "wheat"], ["prices", "wheat"])]
    profiles = make_profiles({7: own}, lambda keys: {key: Use(shares.get(key, {})) for key in keys})
    assert profiles[7].keywords == [
        ProfileKeyword("prices", "prices", 2, 0.6667, exclusive=True),
        ProfileKeyword("wheat", "wheat", 1, 0.5, exclusive=True),
        ProfileKeyword("report", "report", 1, 0.1667, exclusive=False),
    ]
    assert profiles[7].links == [Link("prices", "wheat", 1, 0.5), Link("prices", "report", 1, 0.5)]


def test_other_topics_are_asked_only_about_keywords_that_could_be_among_the_best(monkeypatch):
    monkeypatch.setattr(module, "KEYWORDS", 1)
    own = [Worded(keys, keys) for keys in ("abcde", "abcd", "abc", "ab")]
    asked = []

    def elsewhere(keys):
        asked.extend(keys)
        return {key: Use({9: 1, 8: 1}, complete=False) if key in "ab" else Use({}) for key in keys}

    assert make_profiles({7: own}, elsewhere)[7].keywords == [ProfileKeyword("c", "c", 3, 0.75, exclusive=True)]
    assert sorted(asked) == ["a", "b", "c", "d"]


@given(st.lists(st.tuples(st.sets(st.integers(1, 3), min_size=1), st.sets(st.sampled_from("abcdef"))), max_size=12))
def test_the_counts_are_those_of_the_documents(documents):
    worded = {}
    for topics, keys in documents:
        for topic in topics:
            worded.setdefault(topic, []).append(Worded(sorted(keys), sorted(keys)))
    profiles = make_profiles(worded, lambda keys: dict.fromkeys(keys, Use({})))
    assert profiles.keys() == {topic for topics, _ in documents for topic in topics}
    for topic, profile in profiles.items():
        own = [keys for topics, keys in documents if topic in topics]
        assert profile.documents == len(own)
        assert {k.key: k.count for k in profile.keywords} == {
            key: sum(key in keys for keys in own) for key in set().union(*own)
        }
        for link in profile.links:
            pair = {link.source, link.target}
            assert link.count == sum(pair <= keys for keys in own) > 0
            assert link.weight == pytest.approx(link.count / sum(bool(pair & keys) for keys in own), abs=1e-4)
    owned = [k.key for profile in profiles.values() for k in profile.keywords if k.exclusive]
    assert sorted(owned) == sorted(set().union(*(keys for _, keys in documents)))
