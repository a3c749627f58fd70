import pytest

from library.models import Document
from library.services.documents import bin, labels
from library.services.review import review_desk
from library.services.review.review_queue import all_queues
from library.services.topics.topic_tree import current_tree
from library.services.trained import doubtful_labels, model_files
from tests.checking import other_topic
from tests.samples import train, trained_library

pytestmark = pytest.mark.django_db


def listed():
    return list(doubtful_labels.still_open().order_by("-strength").values_list("document", flat=True))


@pytest.fixture
def mislabelled():
    """The document that the model is surest of, given a wrong topic."""
    held_out = model_files.read(trained_library()).held_out
    document = Document.objects.get(pk=held_out.keys[(held_out.confidence * held_out.right).argmax()])
    document.true_topics = document.topics
    labels.confirm(document, [other_topic(document)], None)
    train()
    return document


def test_a_wrong_label_heads_the_list_with_the_right_topic(mislabelled):
    assert listed()[0] == mislabelled.pk
    assert mislabelled.doubt.get().suggested == mislabelled.true_topics
    bin.trash(Document.objects.filter(pk=mislabelled.pk))
    assert mislabelled.pk not in listed()


def test_a_label_that_a_person_stands_by_comes_back_only_if_it_changes(mislabelled):
    labels.confirm(mislabelled, mislabelled.topics, None)
    assert mislabelled.pk not in listed()
    train()
    assert mislabelled.pk not in listed()
    third = Document.objects.exclude(topics__overlap=mislabelled.topics + mislabelled.true_topics).first().topics
    labels.confirm(mislabelled, third, None)
    train()
    assert mislabelled.pk in listed()


def test_a_correction_at_the_desk_can_be_undone(mislabelled, admin_user):
    queue = all_queues()["doubtful"]
    [proposal] = queue.proposals([mislabelled], current_tree())
    assert [topic for topic, _score in proposal.ranking] == mislabelled.topics + mislabelled.true_topics
    receipt = review_desk.decide(
        queue, mislabelled.pk, mislabelled.revision, "file", mislabelled.true_topics, admin_user
    )
    assert mislabelled not in queue.documents()
    review_desk.undo(queue, [receipt], admin_user)
    assert mislabelled in queue.documents()
