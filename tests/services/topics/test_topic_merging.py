import pytest

from library.models import Document, LabelChange, Topic
from library.services.base import work
from library.services.base.errors import LibraryError
from library.services.documents import document_counts
from library.services.filing import filing_batches
from library.services.topics import topic_merging
from library.services.topics.topic_editing import save_topic
from library.services.topics.topic_tree import current_tree
from library.services.trained import model_files
from tests.samples import add, demo_records, file_everything, record, take, topic_names, train, trained_library

pytestmark = pytest.mark.django_db


def key(name):
    return current_tree().get(name)


def test_a_merge_moves_documents_subtopics_and_names():
    one = add(text="one", topics=["Soccer", "News"], language="en")
    both = add(text="both", topics=["Soccer", "Football"], language="en")
    below = add(text="below", topics=["Soccer > Cups"], language="en")
    Document.objects.filter(pk=both.pk).update(trashed_at=both.created_at)
    Topic.objects.filter(name="Soccer").update(seed_words={"en": ["goal"]}, stamp=1)
    LabelChange.objects.all().delete()

    assert topic_merging.merge(key("Soccer"), key("Football")) == 2
    assert (topic_names(one), topic_names(both), one.filing) == (["Football", "News"], ["Football"], "confirmed")
    assert current_tree().path(below.topics[0]) == "Football > Cups"
    assert Topic.objects.get(name="Football").seed_words == {"en": ["goal"]}
    assert document_counts.by_topic()[key("Football")] == 2
    assert LabelChange.objects.get().language == "en"
    assert topic_names(add(text="later", topics=["soccer"], language="en")) == ["Football"]


def test_retiring_a_topic_sends_documents_that_have_no_other_to_review(admin_user):
    only = add(text="only", topics=["Top > Old"], language="en")
    both = add(text="both", topics=["Top > Old", "News"], language="en")
    below = add(text="below", topics=["Top > Old > Part"], language="en")
    old = key("Old")

    assert topic_merging.retire(old, admin_user) == 2
    assert (topic_names(only), only.status, only.reason, only.label_source) == ([], "review", "retired_topic", "")
    assert (topic_names(both), both.status) == (["News"], "archived")
    assert list(only.labels.order_by("id").values_list("topics", "user")) == [([old], None), ([], admin_user.pk)]
    assert current_tree().path(below.topics[0]) == "Top > Part"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda: topic_merging.merge(key("A"), key("A")), "itself"),
        (lambda: topic_merging.merge(key("A"), key("A > X")), "subtopics"),
        (lambda: topic_merging.merge(key("A"), key("B")), "Two topics named “X”"),
        (lambda: topic_merging.retire(key("B")), "Two topics named “A”"),
        (lambda: topic_merging.merge(key("A > X"), 10**12), "does not exist"),
    ],
)
def test_a_change_that_would_spoil_the_tree_is_refused(change, cause):
    document = add(text="text", topics=["A > X", "B > X"], language="en")
    if "“A”" in cause:
        save_topic(Topic(name="A", parent_id=key("B")))
    with pytest.raises(LibraryError, match=cause):
        change()
    assert topic_names(document) == ["X", "X"]
    assert not Topic.objects.exclude(retired_at=None).exists()


def test_saving_an_older_copy_does_not_bring_a_retired_topic_back():
    stale = save_topic(Topic(name="Old"))
    topic_merging.retire(stale.pk)
    with pytest.raises(LibraryError, match="in the meantime"):
        save_topic(stale)


def test_a_worker_that_read_a_document_before_a_merge_does_not_undo_it():
    take(record("one", topics=["Soccer"], language="en"), record("two", topics=["Football"], language="en"))
    with work.claim(filing_batches.Stage.FILING, count=10) as batch:
        results = filing_batches._decide(batch, filing_batches._load(batch.ids), False)
        topic_merging.merge(key("Soccer"), key("Football"))
        filing_batches._write(batch, results, express=False)
    file_everything()
    assert [topic_names(document) for document in Document.objects.all()] == [["Football"]] * 2


def test_models_follow_before_and_after_they_are_trained_again():
    trained_library()
    take(*demo_records(labelled=False))
    file_everything()
    guessed = Document.objects.filter(filing="automatic").order_by("id")
    first = guessed[0]
    second = guessed.exclude(topics=first.topics)[0]
    [merged], [retired] = first.topics, second.topics
    into = Topic.objects.exclude(pk__in=[merged, retired])[0].pk
    topic_merging.merge(merged, into)
    topic_merging.retire(retired)

    again = [add(id=f"again {item.pk}", title=item.title, text=item.content.text) for item in (first, second)]
    assert (again[0].topics, again[1].status, again[1].reason) == ([into], "review", "retired_topic")
    learned = set(model_files.load(train()).topics)
    assert (into in learned, learned & {merged, retired}) == (True, set())


def test_the_api_ranks_merged_topics_once_with_the_better_score(api):
    trained_library()
    document = add(demo_records(labelled=False)[0])
    (best, score), (second, _), *_ = document.ranking
    topic_merging.merge(best, second)
    ranking = api.get(f"/api/v1/documents/{document.pk}/").json()["suggestion"]["ranking"]
    name = current_tree().name(second, "en")
    assert [entry["score"] for entry in ranking if entry["topic"] == name] == [score]
