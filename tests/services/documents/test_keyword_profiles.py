import random
from unittest import mock

import pytest

from library.models import MAIN, Document, Keywords, Placement, Topic
from library.services.documents import bin, editing, keyword_profiles, keywords, labels, profiled_documents
from library.services.topics import schemes
from tests.samples import add, file_everything, record, take

pytestmark = pytest.mark.django_db


def find_all():
    file_everything()
    while keywords.find_pending_keywords():
        pass


def profile(name, language="en"):
    return keyword_profiles.profile_of(Topic.objects.get(name=name), language)


def counts(name, language="en"):
    found = profile(name, language)
    return found and {keyword["keyword"]: keyword["count"] for keyword in found.keywords}


def test_a_profile_follows_the_confirmed_documents():
    first = add(text="Wheat, barley.", language="en", topics=["Farming"])
    second = add(text="Wheat, comets.", language="en", topics=["Farming"])
    stars = add(text="Comets.", language="en", topics=["Stars"])
    add(text="Học sinh", language="vi", topics=["Farming"])
    add(text="Wheat, unconfirmed.", language="en")
    find_all()
    assert (counts("Farming"), counts("Farming", "vi")) == ({"wheat": 2, "barley": 1, "comets": 1}, {"học sinh": 1})

    labels.confirm(second, stars.topics, None)
    assert (counts("Farming"), counts("Stars")) == ({"wheat": 1, "barley": 1}, {"comets": 2, "wheat": 1})

    bin.trash(Document.objects.filter(pk=first.pk))
    assert counts("Farming") is None


def test_a_profile_is_a_networkx_graph():
    add(text="Wheat, barley.", language="en", topics=["Farming"])
    add(text="Wheat; tractors.", language="en", topics=["Farming"])
    find_all()
    graph = profile("Farming").graph()
    assert set(graph["wheat"]) == {"barley", "tractors"}
    assert (graph.nodes["tractors"]["keyword"], graph["wheat"]["barley"]["weight"]) == ("tractors", 0.5)


def test_a_large_library_remembers_a_profile_until_its_own_documents_change(monkeypatch):
    monkeypatch.setattr(keyword_profiles, "DOCUMENTS_A_SECOND", 0.001)
    edited = add(text="Wheat.", title="Zebra", language="en", topics=["Farming"])
    binned = add(text="Secrets.", language="en", topics=["Farming"])
    find_all()
    farming = Topic.objects.get()
    first = keyword_profiles.profile_of(farming, "en")
    with mock.patch.object(keyword_profiles, "_keywords", side_effect=AssertionError):
        assert keyword_profiles.profile_of(farming, "en") == first
    bin.trash(Document.objects.filter(pk=binned.pk))
    assert counts("Farming") == {"zebra": 1, "wheat": 1}
    editing.edit(edited, {"title": "Barley"}, None)
    find_all()
    assert counts("Farming") == {"barley": 1, "wheat": 1}


@pytest.mark.parametrize("further", [False, True])
def test_weights_compare_a_topic_with_all_others_of_its_scheme(further):
    draw, scheme_id = random.Random(3), schemes.create_scheme("types").pk if further else MAIN
    topics = [Topic.objects.create(scheme_id=scheme_id, name=name, key=name) for name in "abcd"]
    take(*(record(f"text {number}", language="en", topics=["Other"]) for number in range(20)))
    file_everything()
    held = {topic.pk: [] for topic in topics}
    for document in Document.objects.all():
        keys, own = draw.sample("uvwxyz", 3), draw.sample(list(held), 2)
        Keywords.objects.create(document=document, keys=keys, texts=keys)
        if further:
            Placement.objects.filter(document=document).delete()
            Placement.objects.create(document=document, scheme_id=scheme_id, topics=own, filing="confirmed")
        else:
            Document.objects.filter(pk=document.pk).update(topics=own)
        for topic in own:
            held[topic].append(keys)

    def share(topic, key):
        return sum(key in keys for keys in held[topic]) / len(held[topic])

    together = keyword_profiles.profiles_of(topics)
    for topic in topics:
        alone = keyword_profiles.profile_of(topic, "en")
        assert ([alone], alone.documents) == (together[topic.pk], len(held[topic.pk]))
        assert {keyword["key"] for keyword in alone.keywords} == set().union(*held[topic.pk])
        for keyword in alone.keywords:
            shares = {other: share(other, keyword["key"]) for other in held}
            assert keyword["weight"] == pytest.approx(shares[topic.pk] ** 2 / sum(shares.values()), rel=1e-3)
            assert keyword["exclusive"] == (max(shares, key=shares.get) == topic.pk)


def test_a_very_large_topic_is_profiled_by_its_newest_documents(monkeypatch):
    monkeypatch.setattr(profiled_documents, "MOST_DOCUMENTS", 2)
    for text in ("Oats.", "Wheat.", "Barley."):
        add(text=text, language="en", topics=["Farming"])
    find_all()
    assert (profile("Farming").documents, counts("Farming")) == (2, {"wheat": 1, "barley": 1})


def test_a_profile_reaches_past_the_newest_while_they_wait_for_keywords(monkeypatch):
    monkeypatch.setattr(profiled_documents, "MOST_DOCUMENTS", 1)
    add(text="Oats.", language="en", topics=["Farming"])
    find_all()
    add(text="Wheat.", language="en", topics=["Farming"])
    assert counts("Farming") == {"oats": 1}


def test_a_further_schemes_profile_holds_only_documents_that_readers_may_see():
    book = Topic.objects.create(scheme=schemes.create_scheme("types"), name="Book", key="book")
    documents = [add(text="Wheat.", language="en", topics=["Farming"]), add(text="Secrets.", language="en")]
    find_all()
    for document in documents:
        label = {"topics": [book.pk], "filing": "confirmed"}
        Placement.objects.update_or_create(document=document, scheme=book.scheme, defaults=label)
    assert counts("Book") == {"wheat": 1}


def test_a_broader_topic_has_the_profile_of_all_under_it():
    add(text="Wheat, soil.", language="en", topics=["Farming > Crops", "Farming > Land"])
    add(text="Soil.", language="en", topics=["Farming > Land"])
    add(text="Soil, comets.", language="en", topics=["Stars"])
    find_all()
    farming = profile("Farming")
    # Its own subtopics are no rivals: all of it has soil, as has all of Stars.
    weights = {keyword["keyword"]: (keyword["count"], keyword["weight"]) for keyword in farming.keywords}
    assert (farming.documents, weights) == (2, {"soil": (2, 0.5), "wheat": (1, 0.5)})
    together = keyword_profiles.profiles_of(list(Topic.objects.all()))
    assert all(together[topic.pk] == [profile(topic.name)] for topic in Topic.objects.all())
