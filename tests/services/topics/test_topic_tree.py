import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple

import pytest
from django.db import connection, transaction
from django.utils import timezone

from library.models import MAIN, Topic
from library.models.topics import TopicChange
from library.services.topics import topic_tree, topic_words, tree_indexes
from library.services.topics.schemes import create_scheme
from library.services.topics.topic_editing import save_topic
from library.services.topics.topic_search import topics_like
from library.services.topics.topic_tree import TopicTree, current_tree

pytestmark = pytest.mark.django_db
NAMES = ["Art", "Bilim", "Çay", "Đất"]


def rename(topic, name):
    topic.name = name
    save_topic(topic)


def notation_of(topic):
    return [topic.notation]


def answers(tree):
    """Everything that a tree works out once and then carries along."""
    return (
        sorted(map(astuple, tree.topics.values())),
        [[(topic.pk, depth) for topic, depth in tree.walk(language=code)] for code in ("en", "tr")],
        [[topic.pk for topic in tree.named(name) + tree.with_notation(name)] for name in NAMES],
        [topics_like(name[:2], tree, "en", 5) for name in NAMES],
        {pk: tree.with_subtopics(pk) for pk in tree.topics},
        [tree.with_uri(topic.public_uri).pk for _pk, topic in sorted(tree.topics.items())],
        (tree.live_count(), topic_words.digest(tree, "tr"), list(topic_words.named(tree, "tr"))),
        topic_words.seeds(tree, "tr"),
        (len(tree.index(notation_of)), sorted(tree.index(notation_of))),
    )


def test_after_a_rename_only_that_topic_is_read_and_indexed(monkeypatch, django_assert_num_queries):
    topics = Topic.objects.bulk_create(Topic(name=f"Topic {n}", key=f"topic {n}") for n in range(50))
    before = current_tree()
    assert before.find("Topic 7") == topics[7].pk
    rename(topics[7], "Seventh")
    indexed, loose_key = set(), topic_tree.loose_key
    monkeypatch.setattr(topic_tree, "loose_key", lambda name: indexed.add(name) or loose_key(name))
    after = current_tree()
    assert (after.named("Seventh")[0].pk, after.named("Topic 7")) == (topics[7].pk, [])
    assert indexed == {"Topic 7", "Seventh"}
    assert [pk for pk, topic in after.topics.items() if topic is not before.topics[pk]] == [topics[7].pk]
    assert (before.find("Topic 7"), before.find("Seventh")) == (topics[7].pk, None)
    with django_assert_num_queries(1):
        assert current_tree() is after


def test_a_change_in_one_scheme_leaves_the_tree_of_another_as_it_is():
    save_topic(Topic(name="Art"))
    before, types = current_tree(), create_scheme("type")
    thesis = save_topic(Topic(name="Art", scheme=types))
    assert (current_tree() is before, list(current_tree(types.pk).topics)) == (True, [thesis.pk])


def test_a_rolled_back_change_is_forgotten_though_another_takes_its_number():
    art, law, kept = (save_topic(Topic(name=name)) for name in ("Art", "Law", "Kept"))
    before = current_tree()
    with transaction.atomic():
        rename(art, "Arts")
        assert current_tree().find("Arts") == art.pk
        transaction.set_rollback(True)
    Topic.objects.filter(pk=law.pk).update(name="Laws")
    assert current_tree().names([art.pk, law.pk]) == ["Art", "Laws"]
    assert current_tree().topics[kept.pk] is before.topics[kept.pk]


def test_a_library_restored_from_another_history_is_read_whole():
    art = save_topic(Topic(name="Art"))
    current_tree()
    with connection.cursor() as cursor:
        cursor.execute("UPDATE library_topic SET name = 'Restored'")
    TopicChange.objects.update(stamp=1)
    assert current_tree().name(art.pk) == "Restored"


@pytest.mark.django_db(transaction=True)
def test_another_thread_sees_a_change_only_once_it_is_committed():
    def seen_by_another():
        def look():
            try:
                return sorted(topic.name for topic in current_tree().live_topics())
            finally:
                connection.close()

        with ThreadPoolExecutor() as threads:
            return threads.submit(look).result()

    art = save_topic(Topic(name="Art"))
    with transaction.atomic():
        rename(art, "Arts")
        law = save_topic(Topic(name="Law"))
        assert current_tree().find("Law") == law.pk
        assert seen_by_another() == ["Art"]
        assert current_tree().names([art.pk, law.pk]) == ["Arts", "Law"]
    assert seen_by_another() == ["Arts", "Law"]


def test_after_any_changes_and_rollbacks_the_tree_equals_one_read_anew(monkeypatch):
    monkeypatch.setattr(tree_indexes, "_MOST_KEPT_APART", 4)
    chance, seen = random.Random(1), []

    def change():
        ids = list(Topic.objects.order_by("id").values_list("id", flat=True))
        pk = chance.choice(ids) if ids and chance.random() < 0.7 else None
        earlier = [other for other in ids if pk is None or other < pk]
        values = {
            "name": chance.choice(NAMES),
            "names": chance.choice([{}, {"tr": chance.choice(NAMES)}]),
            "seed_words": chance.choice([{}, {"tr": ["su"]}]),
            "notation": chance.choice(["", "Art"]),
            "parent_id": chance.choice([None, *earlier]),
            "also_under": chance.sample(ids, min(len(ids), chance.randrange(2))),
            "retired_at": chance.choice([None, None, timezone.now()]),
        }
        if pk:
            Topic.objects.filter(pk=pk).update(**dict(chance.sample(sorted(values.items()), 2)))
        else:
            Topic.objects.create(key=str(chance.random()), **values)
        if chance.random() < 0.7:
            seen.append((current_tree(), answers(TopicTree(Topic.objects.filter(scheme=MAIN).order_by("id")))))
            assert answers(seen[-1][0]) == seen[-1][1]

    for _round in range(30):
        with transaction.atomic():
            for _change in range(chance.randint(1, 3)):
                change()
            transaction.set_rollback(chance.random() < 0.4)
    assert all(answers(tree) == expected for tree, expected in seen)  # no later tree has changed an earlier one


def test_the_digest_follows_only_the_words_of_its_language():
    art = save_topic(Topic(names={"en": "Art", "tr": "Sanat"}))
    before = [topic_words.digest(current_tree(), code) for code in ("en", "tr")]
    art.seed_words = {"tr": ["resim"]}
    save_topic(art)
    after = [topic_words.digest(current_tree(), code) for code in ("en", "tr")]
    assert (after[0] == before[0], after[1] == before[1]) == (True, False)
