import pytest

from library.models import Document
from library.services.base.errors import LibraryError
from library.services.documents import bin, editing, labels
from library.services.intake import undo
from library.services.intake.admitting import admit_one
from library.services.topics.topic_tree import current_tree
from tests.importing import counts, lines, numbered, run_import, undone, upload, zipped
from tests.samples import add, demo_records, record, topic_names, trained_library

pytestmark = pytest.mark.django_db


def live_ids():
    return sorted(Document.objects.live().values_list("external_id", flat=True))


def state(external_id):
    document = Document.objects.get(external_id=external_id)
    return document.title, document.content.text, document.publisher, topic_names(document), document.status


def test_only_what_the_import_created_goes_to_the_bin(monkeypatch):
    monkeypatch.setattr(undo, "BATCH", 2)
    add(numbered(1)[0])
    records = lines(*numbered(3), {"id": "1", "title": "Title 1", "text": "Twice."})
    imported = run_import("c.zip", zipped({"a.jsonl": records, "bad.pdf": b"%PDF-1.4 x"}))
    assert undone(imported) == {"binned": 3, "reverted": 0, "spared": 0}
    assert live_ids() == ["0"]
    assert counts(run_import("a.jsonl", lines(*numbered(3)))) == (2, 0, 1, 0)


def test_documents_that_were_worked_on_since_are_spared():
    imported = run_import("a.jsonl", lines(*numbered(4, topics=["Art", "Law"])))
    labels.confirm(Document.objects.get(external_id="0"), [current_tree().get("Law")], None)
    editing.edit(Document.objects.get(external_id="1"), {"title": "Mine"}, None)
    run_import("b.jsonl", lines({**numbered(3)[2], "publisher": "Later"}))
    assert undone(imported) == {"binned": 1, "reverted": 0, "spared": 3}
    assert live_ids() == ["0", "1", "2"]


def test_updates_are_reverted_but_for_later_corrections():
    first = run_import("a.jsonl", lines(*numbered(3, topics=["Art"])))
    newer = [{"id": n, "title": "New", "text": "New.", "publisher": "P", "topics": ["Law"]} for n in range(3)]
    second = run_import("b.jsonl", lines(*newer, {"id": 0, "title": "Newer", "text": "New."}), update=True)
    editing.edit(Document.objects.get(external_id="1"), {"title": "Mine"}, None)
    labels.confirm(Document.objects.get(external_id="2"), [current_tree().get("Law")], None)

    assert undone(second) == {"binned": 0, "reverted": 3, "spared": 0}
    assert state("0") == ("Title 0", "Text 0.", "", ["Art"], "archived")
    assert state("1") == ("Mine", "Text 1.", "", ["Art"], "archived")
    assert state("2") == ("Title 2", "Text 2.", "", ["Law"], "archived")
    assert counts(run_import("a.jsonl", lines(*numbered(1, topics=["Art"])), dry_run=True)) == (0, 0, 1, 0)
    assert undone(first) == {"binned": 1, "reverted": 0, "spared": 2}


def test_a_replaced_file_comes_back():
    def with_file(content):
        return zipped({"list.csv": "id,file\n1,a.txt\n", "a.txt": content})

    run_import("c.zip", with_file("The first edition."))
    before = Document.objects.values("original", "fingerprint", "size", "content__text").get()
    undone(run_import("c.zip", with_file("The second, longer edition."), update=True))
    assert Document.objects.values("original", "fingerprint", "size", "content__text").get() == before


def test_a_label_that_the_import_gave_is_left_to_the_model_again():
    trained_library()
    arrival = {**demo_records(labelled=False)[0], "id": "x"}
    guessed = add(arrival)
    before = (guessed.filing, topic_names(guessed))
    undone(run_import("a.jsonl", lines({**arrival, "topics": ["Wrong"]})))
    assert (topic_names(guessed), guessed.filing)[::-1] == before


def test_what_cannot_be_undone_is_refused():
    done = run_import("a.jsonl", lines(*numbered(1)))
    undone(done)
    trial = run_import("a.jsonl", lines(*numbered(1)), dry_run=True)
    for imported, cause in ((done, "already"), (trial, "dry run"), (upload("a.txt", b"a"), "Stop it first")):
        with pytest.raises(LibraryError, match=cause):
            undo.start(imported, None)


def test_the_corrected_file_takes_the_place_of_an_undone_one():
    def collection(fields, folder):
        return zipped({"a.jsonl": lines({"id": "1", **fields}), f"{folder}/b.txt": "A file.", "Art/c.txt": "Another."})

    wrong = {"title": "Text", "text": "Title", "publisher": "1999", "topics": ["Oops"]}
    undone(run_import("c.zip", collection(wrong, "Oops"), topics_from_folders=True))
    right = collection({"title": "Title", "text": "Text"}, "Law")
    for dry_run in (True, False):
        assert counts(run_import("c.zip", right, topics_from_folders=True, dry_run=dry_run)) == (3, 0, 0, 0)
    assert state("1") == ("Title", "Text", "", [], "review")
    file = Document.objects.live().get(filename="b.txt")
    assert (topic_names(file), file.content.text.strip()) == (["Law"], "A file.")


def test_a_document_that_a_librarian_binned_is_not_replaced():
    undone(run_import("a.jsonl", lines(*numbered(1))))
    bin.restore(Document.objects.all())
    bin.trash(Document.objects.all())
    assert counts(run_import("b.jsonl", lines({"id": "0", "title": "Other", "text": "Other."}))) == (0, 0, 0, 1)


def test_the_imports_unused_topics_go_and_come_back_with_a_document():
    def paths():
        return sorted(current_tree().path(topic.pk) for topic, _depth in current_tree().walk())

    add(topics=["Old"])
    names = ["Old", "Junk > Deep", "Science > Physics", "Again"]
    imported = run_import("a.jsonl", lines(*({"id": name, "title": name, "topics": [name]} for name in names)))
    add(text="Later.", topics=["Physics"])
    undone(imported)
    assert paths() == ["Old", "Science", "Science > Physics"]
    again = add(text="Once more.", topics=["Again"])
    bin.restore(Document.objects.all())
    assert paths() == ["Again", "Junk", "Junk > Deep", "Old", "Science", "Science > Physics"]
    assert Document.objects.get(external_id="Again").topics == again.topics
    assert Document.objects.get(external_id="Junk > Deep").topics == [current_tree().get("Deep")]


@pytest.mark.parametrize("with_ids", [True, False])
def test_books_that_a_later_list_repeats_stay_until_that_is_undone_too(with_ids):
    books = [book if with_ids else {"title": book["title"]} for book in numbered(5)]
    first = run_import("a.jsonl", lines(*({**book, "topics": ["Art"]} for book in books[:3])))
    second = run_import("b.jsonl", lines(*books[1:]))
    assert undone(first) == {"binned": 1, "reverted": 0, "spared": 2}
    assert sorted(Document.objects.live().values_list("title", flat=True)) == [f"Title {n}" for n in (1, 2, 3, 4)]
    assert undone(second) == {"binned": 4, "reverted": 0, "spared": 0}
    assert (Document.objects.live().count(), current_tree().live_topics()) == (0, [])


def test_an_update_that_a_later_list_repeats_stays_until_that_is_undone_too():
    add(id="0", title="Title 0", text="Earlier.")
    first, second = (run_import(name, lines(*numbered(1))) for name in ("a.jsonl", "b.jsonl"))
    undone(first)
    assert state("0")[1] == "Text 0."
    undone(second)
    assert state("0")[1] == "Earlier."


def test_a_conflict_a_dry_run_or_an_undone_import_holds_no_book_back():
    first = run_import("a.jsonl", lines(*numbered(1)))
    run_import("b.jsonl", lines({"id": "0", "title": "Other", "text": "Other."}))
    run_import("a.jsonl", lines(*numbered(1)), dry_run=True)
    assert undone(run_import("a.jsonl", lines(*numbered(1)))) == {"binned": 0, "reverted": 0, "spared": 0}
    assert undone(first)["binned"] == 1


def test_a_file_that_was_uploaded_again_by_itself_stays():
    imported = run_import("c.zip", zipped({"a.txt": "One.", "b.txt": "Two."}))
    assert admit_one(record(file=("mine.txt", b"One.")), None).outcome == "duplicate"
    undone(imported)
    assert Document.objects.live().get().filename == "a.txt"
