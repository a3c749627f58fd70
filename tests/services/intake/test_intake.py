import hashlib
import threading

import pytest
from django.db import connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from library.models import Content, Document, Original, Topic
from library.services.documents import editing, labels
from library.services.files import originals
from library.services.topics.topic_tree import current_tree
from tests.samples import add, record, take, topic_names

pytestmark = pytest.mark.django_db


def outcomes(*records, **terms):
    return [admission.outcome for admission in take(*records, **terms)]


def test_equal_records_with_different_ids_are_different_documents():
    assert outcomes(record(id="1"), record(id="2"), record(id="1", source="other")) == ["created"] * 3


def test_without_an_id_a_duplicate_is_equal_in_every_field_but_topics():
    first = record(title="A", topics=["Sport"])
    again = record(title="A", topics=["sport"])
    others = record(title="A", date="2020"), record(title="A", metadata={"shelf": 3}), record(title="B")
    assert outcomes(first, again, *others) == ["created", "duplicate", "created", "created", "created"]


def test_the_same_file_under_another_name_is_stored_once():
    assert outcomes(record(file=("a.txt", b"bytes")), record(file=("b.txt", b"bytes"))) == [
        "created",
        "duplicate",
    ]
    original = Original.objects.get()
    assert original.sha256 == hashlib.sha256(b"bytes").hexdigest()
    with originals.open_original(original.sha256) as stored:
        assert stored.read() == b"bytes"


def test_a_duplicate_that_brings_other_topics_says_so_and_makes_none():
    document = add(topics=["Sport"])
    [admission] = take(record(topics=["Art"]))
    assert (admission.outcome, topic_names(document), Topic.objects.count()) == ("duplicate", ["Sport"], 1)
    assert "(Art)" in admission.message


def test_a_duplicate_labels_a_document_that_nobody_had_filed():
    document = add()
    assert outcomes(record(topics=["Art"])) == ["updated"]
    assert (topic_names(document), document.status) == (["Art"], "archived")


@pytest.mark.parametrize("titles", [("One", "Two"), ("", "")])
def test_a_known_id_with_another_title_and_text_is_a_conflict(titles):
    add(id="1", title=titles[0], text="first")
    [admission] = take(record("second", id="1", title=titles[1], topics=["New"]))
    assert (admission.outcome, admission.conflict) == ("failed", True)
    assert (Content.objects.get().text, Topic.objects.count()) == ("first", 0)


def test_an_update_keeps_the_earlier_version():
    document = add(id="1", title="One", text="first", publisher="P")
    assert outcomes(record("second", id="1", title="Two"), update=True) == ["updated"]
    document = Document.objects.get()
    assert (document.title, document.content.text, document.publisher) == ("Two", "second", "P")
    earlier = document.versions.get().fields
    assert (earlier["title"], earlier["text"]) == ("One", "first")


def test_a_new_file_for_a_known_id_is_read_and_the_old_one_kept():
    add(id="1", file=("a.txt", b"The first edition."))
    take(record(id="1", file=("b.txt", b"The second edition.")), update=True)
    document = add(id="1", file=("b.txt", b"The second edition."))
    assert (document.content.text.strip(), document.filename) == ("The second edition.", "b.txt")
    assert (originals.discard_unused(), Original.objects.count()) == (0, 2)


def test_a_record_repeated_and_revised_within_one_batch_is_one_document():
    rows = record("a", id="1", title="T"), record("a", id="1", title="T"), record("b", id="1", title="T")
    assert outcomes(*rows) == ["created", "duplicate", "updated"]
    assert Content.objects.get().text == "b"


def test_an_import_revises_its_own_label_but_never_a_librarians():
    document = add(id="1", topics=["Sport"])
    take(record(id="1", topics=["Art"]))
    assert topic_names(document) == ["Art"]
    labels.confirm(document, [current_tree().get("Sport")], None)
    [admission] = take(record(id="1", topics=["Art"]), update=True)
    assert (topic_names(document), admission.outcome) == (["Sport"], "duplicate")
    assert "keeps its own (Sport)" in admission.message
    assert list(document.labels.order_by("id").values_list("source", flat=True)) == [
        "import",
        "import",
        "review",
    ]


def test_an_import_never_changes_an_edited_field_back():
    document = add(id="1", title="Tpyo", publisher="Old")
    editing.edit(document, {"title": "Typo"}, None)
    take(record(id="1", title="Tpyo", publisher="New"))
    document.refresh_from_db()
    assert (document.title, document.publisher) == ("Typo", "New")


def test_a_models_label_from_an_export_stays_a_models():
    document = add(topics=["Sport"], label_source="model")
    assert (document.status, document.label_source, topic_names(document)) == ("archived", "model", ["Sport"])
    assert not Document.objects.confirmed().exists()


def test_a_bad_record_fails_alone():
    rows = record("a"), record(file=("empty.txt", b"")), record("b", topics=["x" * 501]), record("c")
    assert outcomes(*rows) == ["created", "failed", "failed", "created"]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("fields", [{"id": "1"}, {}, {"file": ("a.txt", b"same")}])
def test_racing_uploads_make_one_document_and_one_topic(fields):
    start, results = threading.Barrier(6), []

    def upload():
        start.wait()
        results.extend(outcomes(record(topics=["Sport"], **fields)))
        connection.close()

    threads = [threading.Thread(target=upload) for _ in range(6)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert sorted(results) == ["created"] + ["duplicate"] * 5
    assert (Document.objects.count(), Topic.objects.count()) == (1, 1)


RECORDS = st.builds(
    record,
    st.sampled_from("abc"),
    id=st.sampled_from([None, "1", "2"]),
    title=st.sampled_from(["", "T", "U"]),
)


@settings(max_examples=30, suppress_health_check=list(HealthCheck))
@given(st.lists(RECORDS, max_size=8))
def test_a_batch_gives_what_its_records_give_one_by_one_and_loses_no_text(records):
    def held():
        return sorted(Document.objects.values_list("external_id", "title", "content__text"), key=str)

    Document.objects.all().delete()
    singly = [outcome for item in records for outcome in outcomes(item)], held()
    Document.objects.all().delete()
    admissions = take(*records)
    assert ([admission.outcome for admission in admissions], held()) == singly
    for item, admission in zip(records, admissions, strict=True):
        document = Document.objects.get(pk=admission.document_id)
        texts = {document.content.text, *(version.fields.get("text") for version in document.versions.all())}
        assert admission.outcome == "failed" or item.text in texts
