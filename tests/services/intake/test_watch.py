import sys

import pytest

from library.machine import durable
from library.models import Document, Import, Job
from library.services.files import originals
from library.services.intake import imports, watch
from tests.importing import work
from tests.samples import topic_names

pytestmark = pytest.mark.django_db


@pytest.fixture
def folder(tmp_path, settings, monkeypatch):
    settings.WATCH_FOLDER, settings.WATCH_SECONDS = str(tmp_path), 10
    monkeypatch.setattr(watch, "_watcher", watch._Watcher())
    return tmp_path


def ten_seconds_pass():
    watch.look()
    watch._watcher.since = {file: since - 10 for file, since in watch._watcher.since.items()}


def take_what_is_whole():
    watch.look()
    work()
    imports.finish_imports()


def names_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


def texts():
    return sorted(Document.objects.values_list("content__text", flat=True))


def test_a_file_is_taken_only_once_it_has_stopped_changing(folder):
    for name in ("whole.txt", "growing.txt", "a.pdf.part", ".hidden"):
        (folder / name).write_text(f"In {name}")
    take_what_is_whole()
    assert texts() == []
    ten_seconds_pass()
    (folder / "growing.txt").write_text("It has grown.")
    take_what_is_whole()
    assert (texts(), names_in(folder)) == (["In whole.txt"], [".hidden", "a.pdf.part", "growing.txt"])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells that a file is open for writing")
def test_a_copy_that_pauses_is_waited_for(folder):
    with (folder / "slow.txt").open("w") as copy:
        copy.write("The first half")
        copy.flush()
        ten_seconds_pass()
        take_what_is_whole()
        assert names_in(folder) == ["slow.txt"]
    take_what_is_whole()
    assert names_in(folder) == []


def test_nothing_is_removed_if_it_could_not_be_stored_or_changed_meanwhile(folder, monkeypatch):
    (folder / "a.txt").write_text("Earlier.")
    ten_seconds_pass()
    watch.look()

    def no_space(*_):
        raise OSError("No space left")

    with monkeypatch.context() as full_disk:
        full_disk.setattr(durable, "write_file", no_space)
        with pytest.raises(OSError, match="No space"):
            work()
    assert (names_in(folder), Import.objects.count()) == (["a.txt"], 0)
    Job.objects.update(lease_until=None)
    (folder / "a.txt").write_text("Changed since.")
    work()
    assert (names_in(folder), Import.objects.count()) == (["a.txt"], 0)


def test_a_list_waits_for_its_files_and_folders_can_give_topics(folder, settings):
    settings.WATCH_TOPICS_FROM_FOLDERS = True
    (folder / "list.csv").write_text("file,title\nSağlık/a.txt,Named\n")
    ten_seconds_pass()
    (folder / "Sağlık").mkdir()
    (folder / "Sağlık" / "a.txt").write_text("Its text.")
    take_what_is_whole()
    assert texts() == []
    ten_seconds_pass()
    take_what_is_whole()
    document = Document.objects.get()
    assert (document.title, topic_names(document), names_in(folder)) == ("Named", ["Sağlık"], [])


def test_what_could_not_be_imported_is_kept_for_good(folder):
    (folder / "list.csv").write_text("no,known\nhead,ings\n")
    ten_seconds_pass()
    take_what_is_whole()
    imported = Import.objects.get()
    assert (imported.status, imported.failed, imported.keep_until) == ("done", 1, None)
    assert b"head,ings" in originals.open_original(imported.original_id).read()


def test_links_and_the_data_folder_are_left_alone(folder, tmp_path_factory, settings, caplog):
    (outside := tmp_path_factory.mktemp("outside") / "a.txt").write_text("Outside.")
    (folder / "link.txt").symlink_to(outside)
    (folder / "folder").symlink_to(outside.parent)
    ten_seconds_pass()
    take_what_is_whole()
    settings.WATCH_FOLDER = str(settings.DATA_DIR.parent)
    watch.look()
    assert (Job.objects.count(), outside.exists()) == (0, True)
    assert "data folder" in caplog.text
