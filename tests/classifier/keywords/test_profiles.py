import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from classifier.keywords.profiles import Link, ProfileKeyword, Rivals, Worded, make_profile


def rivals(shares):
    """From each other topic's share of each key."""

    def matrix(keys):
        return csr_array([[shares.get(topic, {}).get(key, 0.0) for topic in range(10)] for key in keys])

    return Rivals(lambda keys: matrix(keys).sum(axis=1), matrix)


def test_a_profile_ranks_what_is_common_in_the_topic_and_rare_elsewhere():
    own = [Worded(["report", "price"], ["report", "prices"]), Worded(["price", "wheat"], ["prices", "wheat"])]
    profile = make_profile(7, own, rivals({9: {"report": 1, "price": 0.5}}))
    assert profile.keywords == [
        ProfileKeyword("prices", "prices", 2, 0.6667, exclusive=True),
        ProfileKeyword("wheat", "wheat", 1, 0.5, exclusive=True),
        ProfileKeyword("report", "report", 1, 0.1667, exclusive=False),
    ]
    assert profile.links == [Link("prices", "wheat", 1, 0.5), Link("prices", "report", 1, 0.5)]


@given(st.lists(st.tuples(st.sets(st.integers(1, 3), min_size=1), st.sets(st.sampled_from("abcdef"))), max_size=12))
def test_the_counts_are_those_of_the_documents(documents):
    worded = {}
    for topics, keys in documents:
        for topic in topics:
            worded.setdefault(topic, []).append(Worded(sorted(keys), sorted(keys)))
    shares = {
        topic: {key: sum(key in one.keys for one in own) / len(own) for key in "abcdef"}
        for topic, own in worded.items()
    }
    profiles = {topic: make_profile(topic, own, rivals(shares | {topic: {}})) for topic, own in worded.items()}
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
