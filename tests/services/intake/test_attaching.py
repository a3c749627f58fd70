"""Attaching a folder of files to the records that the library holds."""

import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from library.models import Document, Import, Original
from library.services.documents import file_editing
from library.services.documents.file_lists import files_of
from library.services.intake import attaching, imports
from tests.importing import causes, counts, finish, lines, run_import, undone, upload, work, zipped
from tests.samples import record, take

pytestmark = pytest.mark.django_db


def records(*entries):
    return run_import("records.jsonl", lines(*({"title": f"Title {n}", **one} for n, one in enumerate(entries))))


def folder(*names, text="The text of"):
    return zipped({name: f"{text} {name}." for name in names})


def attach(*names, by="auto", text="The text of", **options):
    return run_import("files.zip", folder(*names, text=text), attach=by, **options)


def held():
    return [[file["name"] for file in files_of(document)] for document in Document.objects.live().order_by("id")]


def test_files_find_their_records_by_id_identifier_or_name():
    records(
        {"id": "17"},
        {"id": "oai:repo.example:123456789/42"},
        {"identifiers": ["978-605-123-456-7"]},
        {"original_file_name": "C:\\tezler\\IŞIK.txt"},
        {"identifiers": ["https://repo.example/files/b%C3%A1o%20c%C3%A1o.txt?sequence=1"]},
        {"id": "T-5"},
        {"id": "2019"},
    )
    files = ["0017.txt", "0017_ek.txt", "123456789_42.txt", "9786051234567.txt", "ışık.txt", "báo cáo.txt"]
    done = attach(*files, "T-5/a.txt", "T-5/the longer.txt", "2019_report.txt", "2019/report.txt", "Thumbs.db")
    assert held() == [files[:2], *([name] for name in files[2:]), ["the longer.txt", "a.txt"], []]
    assert (counts(done), {cause[:13] for cause in causes(done)}) == ((0, 8, 0, 2), {"No record has"})
    assert Document.objects.get(external_id="17").content.text == "The text of 0017.txt."


def test_a_file_that_matches_several_waits_for_a_choice():
    records({"id": "1"}, {"id": "1", "id_source": "theses"}, {"id": "2", "original_file_name": "3.txt"}, {"id": "3"})
    first, second, *_others = Document.objects.order_by("id")
    unsure = attach("1.txt", "3.txt")
    assert (counts(unsure), f"documents {first.pk}, {second.pk}." in causes(unsure)[0]) == ((0, 0, 0, 2), True)
    attach("1.txt", source="theses")
    attach("3.txt", by="name")
    attach(f"{first.pk}.txt", by="number", text="Numbered")
    assert held() == [[f"{first.pk}.txt"], ["1.txt"], ["3.txt"], []]


def test_a_numbered_box_of_scans_is_no_records_folder():
    records({"id": "3"}, {"id": "17"})
    assert counts(attach("3/17.txt", "3/unknown.txt")) == (0, 0, 0, 2)
    assert (counts(attach("3/17.txt", "3/unknown.txt", by="id")), held()) == ((0, 1, 0, 1), [[], ["17.txt"]])


def test_a_file_that_every_records_folder_has_goes_to_each():
    records({"id": "a"}, {"id": "b"})
    for key in "ab":
        run_import("files.zip", zipped({f"{key}/licence.txt": "Free to use."}), attach="auto")
    assert held() == [["licence.txt"]] * 2


def test_sending_the_files_or_the_records_again_changes_nothing():
    entries = {"id": "1"}, {"original_file_name": "a/x.txt"}, {"original_file_name": "b/x.txt"}
    records(*entries)
    attach("1.txt", "a/x.txt")
    assert counts(attach("1.txt", "a/x.txt")) == (0, 0, 2, 0)
    assert (counts(records(*entries)), held()) == ((0, 0, 3, 0), [["1.txt"], ["x.txt"], []])


def test_another_file_of_the_same_name_needs_an_update_and_never_undoes_an_edit():
    records({"id": "1"})
    attach("1.txt")
    assert "ask for an update" in causes(attach("1.txt", text="New"))[0]
    assert counts(attach("1.txt", text="New", update=True)) == (0, 1, 0, 0)
    document = Document.objects.get()
    assert document.content.text == "New 1.txt."
    file_editing.remove(document, document.original_id, None)
    assert (counts(attach("1.txt", text="New", update=True)), held()) == ((0, 0, 1, 0), [[]])


def test_undoing_leaves_the_records_as_they_were_but_spares_later_work():
    entries = {"id": "1", "original_file_name": "1.txt"}, {"id": "2", "text": "Its own."}, {"id": "3"}
    records(*entries)
    done = attach("1.txt", "1_b.txt", "2.txt", "3.txt", "3_b.txt")
    records(*entries)
    third = Document.objects.get(external_id="3")
    file_editing.remove(third, third.further_files[0]["sha256"], None)
    assert (undone(done), held()) == ({"binned": 0, "reverted": 2, "spared": 1}, [[], [], ["3.txt"]])
    left = Document.objects.order_by("id").values_list("filename", "content__text", "processing")
    assert list(left) == [("1.txt", "", "done"), ("", "Its own.", "done"), ("3.txt", "The text of 3.txt.", "done")]


def test_it_goes_on_where_it_was_stopped(monkeypatch):
    records(*({"id": str(n)} for n in range(1, 5)))
    monkeypatch.setattr(attaching, "BATCH_FILES", 2)
    whole = attaching.batches
    with monkeypatch.context() as cut:
        cut.setattr(attaching, "batches", lambda *given: whole(*given)[:1])
        started = upload("files.zip", folder("1.txt", "2.txt", "3.txt", "4.txt"), attach="auto")
        work()
    Import.objects.filter(pk=started.pk).update(read_at=None, finished_at=None, job=None, original=started.original)
    assert counts(finish(imports.resume(started))) == (0, 4, 0, 0)


@pytest.mark.parametrize(
    ("content", "cause"), [(b"PK\3\4cut", "damaged"), (zipped({}), "holds no"), (zipped({"1.txt": ""}), "empty")]
)
def test_bad_input_is_reported(content, cause):
    records({"id": "1"})
    assert cause in causes(run_import("files.zip", content, attach="auto"))[0]


def test_the_page_tries_it_first(admin_client):
    take(record("", id="1", title="One"))
    form = {"file": SimpleUploadedFile("files.zip", folder("1.txt")), "attach": "id", "dry_run": ""}
    page = admin_client.post("/admin/imports/?attach", form).url
    work()
    assert ("Attach them now" in admin_client.get(page).text, held(), Original.objects.count()) == (True, [[]], 1)
    admin_client.post(page, {"action": "for_real", "attach": "id"})
    work()
    assert held() == [["1.txt"]]


def test_the_command_and_the_api(api, tmp_path):
    records({"id": "1"}, {"id": "2"})
    (tmp_path / "1.txt").write_text("One.")
    call_command("attach_files", str(tmp_path), stdout=(said := io.StringIO()))
    api.post("/api/v1/imports/?attach=id", {"file": SimpleUploadedFile("2.txt", b"Two.")}, format="multipart")
    work()
    assert ("1 updated" in said.getvalue(), held()) == (True, [["1.txt"], ["2.txt"]])
