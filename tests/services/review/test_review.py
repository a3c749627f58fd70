from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from library.models import Document, Hold, LabelChange, Topic
from library.services.base.errors import ChangedMeanwhile, LibraryError
from library.services.documents import bin, labels, near_duplicates
from library.services.review import review_desk
from library.services.review.review_queue import all_queues
from tests.samples import add, demo_records, file_everything, record, take

pytestmark = pytest.mark.django_db
QUEUE, DUPLICATES = all_queues()["review"], all_queues()["duplicates"]


def waiting(count):
    take(*(record(f"Text number {number}.", language="en") for number in range(count)))
    file_everything()
    return list(in_order())


def in_order():
    return QUEUE.documents().order_by("id")


def topic(name):
    return Topic.objects.create(name=name, key=name.lower()).pk


def test_two_desks_are_handed_different_documents_until_a_hold_ends():
    documents = waiting(5)
    assert review_desk.hand_out(in_order(), "one", 3) == documents[:3]
    assert review_desk.hand_out(in_order(), "two", 3) == documents[3:]
    assert review_desk.hand_out(in_order(), "one", 3) == documents[:3]
    review_desk.release([documents[0].pk, documents[3].pk], "one")
    Hold.objects.filter(pk=documents[1].pk).update(until=timezone.now() - timedelta(minutes=1))
    assert review_desk.hand_out(in_order(), "three", 5) == documents[:2]
    assert review_desk.hold([document.pk for document in documents], "one") == {documents[2].pk}


@pytest.mark.django_db(transaction=True)
def test_desks_that_ask_at_the_same_moment_share_no_document():
    waiting(40)

    def ask(seat):
        try:
            return [document.pk for document in review_desk.hand_out(in_order(), str(seat), 3)]
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        hands = list(pool.map(ask, range(8)))
    assert [len(hand) for hand in hands] == [3] * 8
    assert len({key for hand in hands for key in hand}) == 24


def test_a_decision_is_undone_to_the_state_before_it_and_both_stay_in_the_history(admin_user):
    [document], art = waiting(1), topic("Art")
    receipt = review_desk.decide(QUEUE, document.pk, 0, "file", [art], admin_user)
    assert (QUEUE.count(), LabelChange.objects.count()) == (0, 1)
    assert review_desk.undo(QUEUE, [receipt], admin_user) == [document.pk]
    document.refresh_from_db()
    assert (document.status, document.reason, document.topics, document.label_source) == ("review", "no_model", [], "")
    assert [label.topics for label in document.labels.order_by("id")] == [[art], []]
    assert (QUEUE.count(), LabelChange.objects.count()) == (1, 2)


def test_undoing_a_correction_brings_back_the_label_and_how_it_came(admin_user):
    document = add(topics=["Music"])
    music = document.topics
    review_desk.undo(QUEUE, [review_desk.decide(QUEUE, document.pk, 0, "file", [topic("Art")], admin_user)], admin_user)
    document.refresh_from_db()
    assert (document.topics, document.label_source, document.filing) == (music, "import", "confirmed")


def test_neither_a_decision_nor_its_undoing_overwrites_a_colleague(admin_user):
    [document], art, law = waiting(1), topic("Art"), topic("Law")
    receipt = review_desk.decide(QUEUE, document.pk, 0, "file", [art], admin_user)
    with pytest.raises(ChangedMeanwhile):
        review_desk.decide(QUEUE, document.pk, 0, "file", [law], admin_user)
    labels.confirm(document, [art, law], admin_user)
    with pytest.raises(ChangedMeanwhile):
        review_desk.undo(QUEUE, [receipt], admin_user)
    assert Document.objects.get().topics == [art, law]


def test_a_queue_takes_only_its_own_actions(admin_user):
    [document] = waiting(1)
    with pytest.raises(LibraryError, match="cannot be done"):
        review_desk.decide(QUEUE, document.pk, 0, "bin_later", [], admin_user)


def test_accepting_many_gives_the_topics_shown_and_spares_what_changed(admin_user):
    (first, second), art, law = waiting(2), topic("Art"), topic("Law")
    Document.objects.update(suggested=[law])  # a newer model's answer, which nobody saw
    labels.confirm(second, [law], admin_user)
    receipts = review_desk.accept_many({first.pk: (0, [art]), second.pk: (0, [art])}, admin_user)
    states = Document.objects.order_by("id").values_list("topics", "label_source")
    assert list(states) == [([art], "bulk"), ([law], "review")]
    assert review_desk.undo(QUEUE, receipts, admin_user) == [first.pk]


@pytest.fixture
def pair():
    text = demo_records()[0]["text"]
    earlier, later = add(text=text), add(text=f"{text} Reprinted.")
    near_duplicates.flag_next_batch()
    assert list(DUPLICATES.documents()) == [later]
    return earlier, later


@pytest.mark.parametrize(("action", "left"), [("keep_both", [0, 1]), ("bin_later", [0]), ("bin_earlier", [1])])
def test_a_decision_on_a_pair_takes_it_from_the_queue_and_can_be_undone(pair, admin_user, action, left):
    earlier, later = pair
    receipt = review_desk.decide(DUPLICATES, later.pk, 0, action, [earlier.pk], admin_user)
    near_duplicates.flag_next_batch()
    assert list(Document.objects.live().order_by("id")) == [pair[place] for place in left]
    assert DUPLICATES.count() == 0
    review_desk.undo(DUPLICATES, [receipt], admin_user)
    assert list(DUPLICATES.documents()) == [later]
    near_duplicates.look_again([later.pk])
    near_duplicates.flag_next_batch()
    assert list(DUPLICATES.documents()) == [later]


def test_the_last_copy_never_follows_its_twin_into_the_bin(pair, admin_user):
    earlier, later = pair
    bin.trash(Document.objects.filter(pk=earlier.pk))
    with pytest.raises(ChangedMeanwhile):
        review_desk.decide(DUPLICATES, later.pk, 0, "bin_later", [earlier.pk], admin_user)
    assert list(Document.objects.live()) == [later]
