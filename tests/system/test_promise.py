"""Awkward libraries and awkward documents, through the real service."""

import random

import pytest

from tests.samples import demo_records
from tests.service import wait_for

pytestmark = pytest.mark.slow
RECORDS = demo_records()
FIRST, SECOND = sorted({record["topics"][0] for record in RECORDS})[:2]
OWN = {topic: [record for record in RECORDS if record["topics"] == [topic]] for topic in (FIRST, SECOND)}


def filed(service, **sent):
    path = f"documents/{service.post('documents/', **sent).json()['id']}/"
    return wait_for(lambda: (found := service.get(path).json())["processing"] != "pending" and found, "the filing")


def learned(service, documents):
    def active():
        return [model for model in service.get("models/?active=true").json()["results"] if model["language"] == "en"]

    wait_for(lambda: [model["documents"] for model in active()] == [documents], "the training", pause=0.5)


@pytest.fixture(scope="module")
def two_topics(service):
    assert service.patch("settings/", json={"target_precision": 0.7, "spot_check_share": 0}).ok
    service.post("imports/", json=OWN[FIRST] + OWN[SECOND])
    learned(service, len(OWN[FIRST] + OWN[SECOND]))
    return service


def noise():
    chance = random.Random(0)
    return " ".join("".join(chance.choices("bcdfghjklmnpqrstvwxz", k=7)) for _ in range(80))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("- 12 - ...", "empty"),
        (noise(), "garbled"),
        ("(cid:12)(cid:7) \ufffd\ufffd " * 40, "garbled"),
        (demo_records("tr")[0]["text"], "wrong_language"),
        ("Knead the dough with butter, sugar and cinnamon, and then bake it in a warm oven.", "off_topic"),
    ],
    ids=["empty", "noise", "debris", "turkish", "recipe"],
)
def test_a_document_that_cannot_be_judged_goes_to_review_with_the_reason(two_topics, text, reason):
    document = filed(two_topics, json={"text": text, "language": "en"})
    assert (document["status"], document["reason"], bool(document["cause"])) == ("review", reason, True)


def test_a_book_of_500_pages_is_archived_and_explained_in_a_library_of_two_topics(two_topics):
    chance, words = random.Random(0), " ".join(record["text"] for record in OWN[SECOND]).split()
    book = "\n\n".join(" ".join(chance.choices(words, k=400)) for _page in range(500))
    document = filed(two_topics, files={"file": ("book.txt", book.encode())})
    assert (document["status"], document["topics"]) == ("archived", [SECOND])
    assert {entry["word"] in book for entry in document["suggestion"]["words"]} == {True}


def test_a_topic_with_one_document_is_suggested_but_not_archived(two_topics):
    text = "The beekeeper smoked the hive, lifted a honeycomb and found the queen among the drones and pollen."
    two_topics.post("documents/", json={"text": text, "topics": ["Beekeeping"], "language": "en"})
    learned(two_topics, len(OWN[FIRST] + OWN[SECOND]) + 1)
    document = filed(two_topics, json={"text": f"{text} The hive was full of honeycomb.", "language": "en"})
    assert (document["status"], document["suggestion"]["topics"]) == ("review", ["Beekeeping"])
