"""A document's several files: changing them, and all that must know them."""

import io
import zipfile

import pytest
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from library.formats.record import Attachment
from library.formats.records import WRITERS
from library.models import MAIN, Document, FaultyFile, HeldFile, Original
from library.services.backups import restoring
from library.services.backups.making import back_up
from library.services.base.errors import ChangedMeanwhile, LibraryError
from library.services.documents import bin, file_editing, file_lists, file_texts, rereading
from library.services.files import originals, stored_files, verification
from library.services.review.review_duplicates import NearDuplicates
from library.services.search import export
from library.web import transfers
from tests.backups import empty_the_library
from tests.importing import causes, counts, lines, run_import, undone, work, zipped
from tests.samples import add, file_everything, record, take

pytestmark = pytest.mark.django_db
RYE, OATS, FILM = b"Rye grows in the north.", b"Oats feed the horses.", bytes(range(256))


def sent(name, content):
    return Attachment(name, lambda: io.BytesIO(content))


def settled(document):
    file_everything()
    return Document.objects.get(pk=document.pk)


def names(document):
    return [file["name"] for file in file_lists.files_of(settled(document))]


def sha(document, name):
    return next(file["sha256"] for file in file_lists.files_of(settled(document)) if file["name"] == name)


@pytest.fixture
def thesis():
    document = add(id="7", title="Grain", topics=["Farming"], file=("rye.txt", RYE))
    file_editing.add(document, [sent("oats.txt", OATS), sent("film.bin", FILM)], None)
    return settled(document)


def test_further_files_are_read_but_give_no_text_and_fail_no_document(thesis):
    assert (names(thesis), thesis.processing) == (["rye.txt", "oats.txt", "film.bin"], "done")
    assert (thesis.content.text, file_texts.texts_of([thesis])) == (RYE.decode(), {thesis.pk: OATS.decode()})
    assert HeldFile.objects.get(original=sha(thesis, "film.bin")).failure


def test_the_text_follows_the_main_file(thesis):
    file_editing.make_main(thesis, sha(thesis, "oats.txt"), None)
    thesis = settled(thesis)
    assert (names(thesis), thesis.content.text) == (["oats.txt", "rye.txt", "film.bin"], OATS.decode())
    assert file_texts.texts_of([thesis]) == {thesis.pk: RYE.decode()}
    for name, text in (("oats.txt", RYE.decode()), ("rye.txt", ""), ("film.bin", "")):
        file_editing.remove(thesis, sha(thesis, name), None)
        assert settled(thesis).content.text == text
    thesis = settled(thesis)
    assert (thesis.original_id, thesis.filename, thesis.processing, thesis.title) == (None, "", "done", "Grain")
    assert [file["name"] for file in file_lists.former_files(thesis)] == ["film.bin", "rye.txt", "oats.txt"]


def test_a_records_own_text_outlasts_its_files():
    document = add(text="Contents: one, two.")
    file_editing.add(document, [sent("rye.txt", RYE)], None)
    file_editing.replace(document, sha(document, "rye.txt"), sent("oats.txt", OATS), None)
    document = settled(document)
    assert (document.content.text, file_texts.texts_of([document])) == (
        "Contents: one, two.",
        {document.pk: OATS.decode()},
    )


def test_mistakes_are_refused_and_change_nothing(thesis):
    assert file_editing.add(thesis, [sent("again.txt", OATS)], None) == []
    with pytest.raises(LibraryError, match="another file called"):
        file_editing.add(thesis, [sent("new.txt", b"New."), sent("oats.txt", b"Other oats.")], None)
    with pytest.raises(LibraryError, match="already, as “oats"):
        file_editing.replace(thesis, thesis.original_id, sent("x.txt", OATS), None)
    with pytest.raises(ChangedMeanwhile):
        file_editing.remove(thesis, "0" * 64, None)
    assert settled(thesis).revision == thesis.revision


def test_files_stay_until_their_document_is_purged(thesis, django_capture_on_commit_callbacks):
    oats = sha(thesis, "oats.txt")
    file_editing.remove(thesis, oats, None)
    assert (originals.discard_unused(), len(stored_files.needed()[0])) == (0, 3)
    default_storage.delete(Original(oats).path)
    verification.verify()
    assert verification.documents_of(FaultyFile.objects.get()) == [thesis]
    bin.trash(Document.objects.all())
    with django_capture_on_commit_callbacks(execute=True):
        bin.purge(Document.objects.all())
    assert (Original.objects.count(), list(stored_files.present())) == (0, [])


def test_a_further_file_is_searched_while_the_document_has_it(thesis):
    assert [list(export.chosen({"q": word})) for word in ("horses", "film.bin")] == [[thesis]] * 2
    file_editing.remove(thesis, sha(thesis, "oats.txt"), None)
    settled(thesis)
    assert not export.chosen({"q": "horses"}).exists()


@pytest.mark.django_db(transaction=True)
def test_a_backup_has_further_and_earlier_files(thesis, tmp_path):
    oats, film = sha(thesis, "oats.txt"), sha(thesis, "film.bin")
    file_editing.remove(thesis, oats, None)
    back_up(tmp_path / "backup.zip")
    empty_the_library()
    restoring.restore(tmp_path / "backup.zip")
    thesis = Document.objects.get()
    assert [transfers.download(thesis, one, earlier=True).getvalue() for one in (oats, film)] == [OATS, FILM]


def test_no_import_takes_back_a_librarians_change_of_files():
    def collection(*further):
        entry = {"id": "7", "title": "Grain", "file": "rye.txt", "further_files": list(further)}
        return zipped({"list.jsonl": lines(entry), "rye.txt": RYE, **{name: name.encode() for name in further}})

    run_import("a.zip", collection("b.txt"))
    document = Document.objects.get()
    file_editing.replace(document, document.original_id, sent("oats.txt", OATS), None)
    file_editing.remove(document, sha(document, "b.txt"), None)
    again = run_import("a.zip", collection("b.txt", "c.txt"))
    assert (names(document), settled(document).content.text) == (["oats.txt", "c.txt"], OATS.decode())
    assert causes(again, "warnings") == ["A librarian's edit was kept: files."]
    assert (undone(again)["reverted"], names(document)) == (1, ["oats.txt"])


def test_both_the_first_file_and_its_replacement_are_known_when_sent_again():
    document = add(file=("rye.txt", RYE))
    file_editing.replace(document, document.original_id, sent("oats.txt", OATS), None)
    again = take(record(file=("a.txt", RYE)), record(file=("b.txt", OATS)))
    assert [(one.outcome, one.document_id) for one in again] == [("duplicate", document.pk)] * 2


def test_an_export_has_every_file_and_comes_back_whole(thesis):
    file_editing.add(thesis, [sent("data.csv", b"id,title\n1,No record\n")], None)
    files = file_lists.files_of(settled(thesis))
    written = b"".join(WRITERS["zip"].write(export.records_of(Document.objects.all())))
    assert zipfile.ZipFile(io.BytesIO(written)).read("Farming/oats.txt") == OATS
    assert counts(run_import("export.zip", written)) == (0, 0, 1, 0)
    bin.trash(Document.objects.all())
    bin.purge(Document.objects.all())
    assert counts(run_import("export.zip", written, dry_run=True)) == (1, 0, 0, 0)
    assert counts(run_import("export.zip", written)) == (1, 0, 0, 0)
    assert (file_lists.files_of(Document.objects.get()), HeldFile.objects.count()) == (files, 3)


def test_reading_again_reads_further_files(thesis):
    HeldFile.objects.filter(text=OATS.decode()).update(text="Misread.")
    job = rereading.request(Document.objects.all(), None)
    work()
    job.refresh_from_db()
    assert (job.result["changed"], file_texts.texts_of([settled(thesis)])) == (1, {thesis.pk: OATS.decode()})


def test_the_near_duplicate_that_stays_gets_the_others_further_files(thesis):
    user, later = User.objects.create(username="a"), add(file=("rye2.txt", RYE + b" Yes."))
    Document.objects.filter(pk=later.pk).update(similar_to=thesis, similarity=0.9)
    queue = NearDuplicates.__new__(NearDuplicates)
    before = queue.decide(settled(later), "bin_earlier", {MAIN: [thesis.pk]}, user)
    assert names(later) == ["rye2.txt", "oats.txt", "film.bin"]
    queue.undo("bin_earlier", [(settled(later), before)], user)
    assert (names(later), names(thesis)) == (["rye2.txt"], ["rye.txt", "oats.txt", "film.bin"])


def test_the_api_changes_files_and_only_librarians_get_earlier_ones(thesis, api):
    address, oats = f"/api/v1/documents/{thesis.pk}/files/", sha(thesis, "oats.txt")
    added = api.post(address, {"file": SimpleUploadedFile("wheat.txt", b"Wheat."), "main": True}, format="multipart")
    assert (added.status_code, added.json()["files"][0]["name"]) == (201, "wheat.txt")
    put = api.put(f"{address}{oats}/", {"file": SimpleUploadedFile("new.txt", b"New.")}, format="multipart").json()
    assert put["earlier"] == [{"sha256": oats, "name": "oats.txt", "size": len(OATS)}]
    assert api.patch(f"{address}{thesis.original_id}/", {"main": True}, format="json").status_code == 200
    assert api.delete(f"{address}{sha(thesis, 'film.bin')}/").status_code == 204
    assert api.delete(f"{address}{oats}/").status_code == 409
    assert names(thesis) == ["rye.txt", "wheat.txt", "new.txt"]
    assert api.get(f"{address}{oats}/").getvalue() == OATS
    assert api.get(f"{address}{add(file=('other.txt', b'Not its own.')).original_id}/").status_code == 404
    (reader := Client()).force_login(User.objects.create(username="reader"))
    page = f"/admin/documents/{thesis.pk}/"
    assert reader.get(f"{page}files/{sha(thesis, 'new.txt')}/").getvalue() == b"New."
    assert (reader.get(f"{page}files/{oats}/").status_code, "oats.txt" in reader.get(page).text) == (404, False)


def test_the_page_replaces_a_file_and_links_the_earlier_one(thesis, admin_client):
    page, form = f"/admin/documents/{thesis.pk}/", {"action": "replace", "sha256": thesis.original_id}
    assert "Choose a file first." in admin_client.post(f"{page}files/", form, follow=True).text
    shown = admin_client.post(f"{page}files/", form | {"file": SimpleUploadedFile("v2.txt", b"Two.")}, follow=True)
    assert f'Earlier file: <a href="{page}files/{thesis.original_id}/">rye.txt</a>' in shown.text
    assert admin_client.get(f"{page}download/").getvalue() == b"Two."
