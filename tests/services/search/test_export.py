import io
import zipfile
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from library.formats.records import WRITERS
from library.models import CATALOGUE_FIELDS, Document, Topic
from library.services.base.errors import LibraryError
from library.services.search import export
from library.services.topics.topic_editing import save_topic
from library.services.topics.topic_tree import current_tree
from library.web import downloads
from tests.importing import counts, run_import
from tests.samples import add

pytestmark = pytest.mark.django_db


@pytest.fixture
def library():
    text = "Işığın hızı boşlukta her gözlemci için aynıdır ve değişmez."
    fields = {"authors": ["Öz, A."], "date": "2020-12", "metadata": {"raf": "A1", "n": [1]}, "source": "annex"}
    add(id="1", title="=Işık", text=text, topics=["Bilim > Fizik", "Law, Roman"], **fields)
    add(id="2", title="Guessed", topics=["Music > Fizik"], label_source="model")
    add(text="This one has no id, and its language was detected.")
    add(file=("trận đấu.txt", "Đội tuyển đã thắng trong trận đấu tối qua.".encode()), topics=["Fizik > Optik"])
    add(file=("broken.pdf", b"%PDF-1.4 x"))


def written(key, **filters):
    return b"".join(WRITERS[key].write(export.records_of(export.chosen(filters))))


def catalogue(*extra):
    tree = current_tree()
    fields = (*CATALOGUE_FIELDS, "external_id", "source", "filename", "label_source", "content__text", *extra)
    rows = Document.objects.order_by("id").values("topics", *fields)
    # The last has no text to tell its language by.
    return [
        row | {"topics": [*map(tree.path, row["topics"])], "language": row["content__text"] and row["language"]}
        for row in rows
    ]


@pytest.mark.parametrize("key", ["jsonl", "csv", "xlsx", "zip"])
def test_an_export_imports_again_with_nothing_lost(library, key, monkeypatch):
    monkeypatch.setattr(export, "BATCH_ROWS", 2)
    extra = ["original"] if key == "zip" else []
    before, content = catalogue(*extra), written(key)
    assert counts(run_import(f"e.{key}", content)) == (0, 0, 5, 0)

    Document.objects.all().delete()
    Topic.objects.update(parent=None, retired_at=timezone.now())
    Topic.objects.all().delete()
    run_import(f"e.{key}", content)
    assert catalogue(*extra) == before
    assert Document.objects.get(external_id="2").filing == "automatic"


def test_an_exported_row_that_was_changed_updates_its_document(library):
    changed = written("jsonl").replace(b"This one has no id", b"That one has no id")
    assert counts(run_import("e.jsonl", changed)) == (0, 1, 4, 0)


def test_filters_choose_a_part_and_the_bin_stays_out(library):
    def titles(**filters):
        return [record.title for record in export.records_of(export.chosen(filters))]

    assert titles(topic="Bilim") == ["=Işık"]
    Document.objects.filter(external_id="1").update(trashed_at=timezone.now())
    assert (len(titles()), titles(topic="Bilim")) == (4, [])
    for mistake in ({"status": "lost"}, {"topic": "Bilm"}):
        with pytest.raises(LibraryError):
            export.chosen(mistake)


@pytest.mark.parametrize("key", ["jsonl", "csv"])
def test_a_topic_with_a_name_in_each_language_comes_back_as_one(key):
    science = save_topic(Topic(name="Science", names={"en": "Science", "tr": "Bilim"}))
    save_topic(Topic(name="Physics", names={"tr": "Fizik", "vi": "Vật lý"}, parent=science))
    for language in ("tr", "en", "vi"):
        add(title=language, language=language, topics=["Physics"])
    content = written(key)
    Document.objects.all().delete()
    for topic in Topic.objects.order_by("-id"):
        topic.delete()
    run_import(f"e.{key}", content)
    [[physics]] = {tuple(topics) for topics in Document.objects.values_list("topics", flat=True)}
    paths = [current_tree().path(physics, language) for language in ("en", "tr", "vi")]
    assert paths == ["Science > Physics", "Bilim > Fizik", "Science > Vật lý"]


@pytest.mark.parametrize(("key", "cell"), [("csv", '"{}"'), ("jsonl", '["{}"]')])
def test_a_models_topic_that_was_corrected_in_the_export_comes_back_as_a_persons(key, cell):
    add(id="1", title="Wrong", topics=["Art"], label_source="model")
    add(id="2", title="Right", topics=["Law"], label_source="model")
    corrected = written(key).replace(cell.format("Art").encode(), cell.format("Law").encode(), 1)
    assert counts(run_import(f"e.{key}", corrected)) == (0, 1, 1, 0)
    law = [current_tree().get("Law")]
    assert list(Document.objects.order_by("id").values_list("topics", "label_source")) == [
        (law, "import"),
        (law, "model"),
    ]


@pytest.mark.parametrize("size", [100, 3_000_000])
def test_a_zip_file_leaves_out_a_damaged_original_and_names_it(size):
    damaged, _sound = (add(file=(name, name.encode() * (size // 5))) for name in ("a.bin", "b.bin"))
    path = Path(default_storage.path(damaged.original.path))
    path.chmod(0o600)
    path.write_bytes(path.read_bytes()[:-1])
    with zipfile.ZipFile(io.BytesIO(downloads.export_of(export.chosen({}), "zip").getvalue())) as archive:
        assert archive.testzip() is None
        assert [name for name in archive.namelist() if name.endswith(".bin")] == ["(no topic)/b.bin"]
        note = archive.read("CLASSMARK-MISSING-FILES.txt").decode()
    assert f"“a.bin” of document {damaged.pk}" in note
    assert "damaged" in note
