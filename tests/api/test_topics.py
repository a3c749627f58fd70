from library.api.topics import TopicSerializer
from library.models import Topic
from library.services.topics.topic_tree import current_tree
from tests.samples import add, topic_names


def test_topics_are_renamed_moved_merged_and_retired(api):
    document = add(text="goal", topics=["Soccer", "Misc"], language="en")
    add(text="kick", topics=["Sport > Football"], language="en")
    soccer, misc, football = (current_tree().get(name) for name in ("Soccer", "Misc", "Football"))

    moved = api.patch(f"/api/v1/topics/{football}/", {"name": "Futbol", "parent": None}, format="json")
    assert moved.json()["path"] == "Futbol"
    assert api.post(f"/api/v1/topics/{soccer}/merge/", {"into": soccer}, format="json").status_code == 400
    assert api.post(f"/api/v1/topics/{soccer}/merge/", {"into": football}, format="json").json() == {"documents": 1}
    assert api.post(f"/api/v1/topics/{misc}/retire/").json() == {"documents": 1}
    assert topic_names(document) == ["Futbol"]
    assert api.get(f"/api/v1/topics/{soccer}/").status_code == 404


def test_two_changes_of_one_topic_are_both_kept(api):
    key = api.post("/api/v1/topics/", {"name": "Sport"}).json()["id"]
    slower = TopicSerializer(Topic.objects.get(pk=key), {"names": {"tr": "Spor"}}, partial=True)
    api.patch(f"/api/v1/topics/{key}/", {"names": {"vi": "Thể thao"}})
    assert slower.is_valid()
    assert slower.save().names == {"tr": "Spor", "vi": "Thể thao"}


def test_a_change_that_names_an_older_revision_is_a_conflict(api):
    seen = api.post("/api/v1/topics/", {"name": "Sport"}).json()
    url, stale = f"/api/v1/topics/{seen['id']}/", {"revision": seen["revision"]}
    other = api.post("/api/v1/topics/", {"name": "Games"}).json()["id"]
    assert api.patch(url, {**stale, "seed_words": {"en": ["goal"]}}).status_code == 200
    assert api.patch(url, {**stale, "seed_words": {"en": ["kick"]}}).status_code == 409
    assert api.post(f"{url}merge/", {**stale, "into": other}).status_code == 409
    assert api.post(f"{url}retire/", stale).status_code == 409
    now = api.get(url).json()
    assert now["seed_words"] == {"en": ["goal"]}
    assert api.post(f"{url}retire/", {"revision": now["revision"]}).status_code == 200
