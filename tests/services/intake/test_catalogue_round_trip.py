"""A library sends its catalogue through Classmark, and loads it back."""

import json

import pymarc
import pytest
from django.core.management import CommandError, call_command

from library.formats.records import read_rows
from library.models import Document, Topic
from library.services.promise import model_versions
from library.services.topics.topic_tree import current_tree
from tests.formats.records.catalogues import as_pymarc_reads, lines_of, marc
from tests.samples import add, demo_records, file_everything, train, trained_library

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def take_in(capsys):
    def take_in(path):
        capsys.readouterr()
        call_command("import_documents", path, "--json")
        return json.loads(capsys.readouterr().out)

    return take_in


def catalogue_record(item):
    subjects = [f"650 _7$a{topic}.$2local" for topic in item["topics"]]
    title = [f"245 00$a{item['title']} /$c[anonymous]."] if item["topics"] else []
    return marc(f"001 {item['id']}", "041 0_$avie", *title, f"520 __$a{item['text']}", *subjects, "952 __$aKho")


@pytest.mark.parametrize(("format", "name"), [("marc21", "out.mrc"), ("marcxml", "out.xml")])
def test_a_catalogue_comes_back_enriched_and_no_guess_becomes_a_lesson(tmp_path, take_in, format, name):
    originals = [catalogue_record(item) for item in demo_records("vi") + demo_records("vi", labelled=False)]
    (tmp_path / "in.mrc").write_bytes(b"".join(map(pymarc.Record.as_marc, originals)))
    assert take_in(tmp_path / "in.mrc")["created"] == 92
    model_versions.set_target(0.8)
    train("vi")
    file_everything()
    guessed = Document.objects.filter(filing="automatic").count()
    assert guessed >= 6

    call_command("export_documents", tmp_path / name)
    enriched = as_pymarc_reads(format, (tmp_path / name).read_bytes())
    assert sum("883" in record for record in enriched) == guessed
    for original, record in zip(originals, enriched, strict=True):
        assert [line for line in lines_of(record) if "$81\\p" not in line] == lines_of(original)

    assert take_in(tmp_path / name)["created"] == 0
    assert (Document.objects.confirmed().count(), Topic.objects.count()) == (80, 4)


@pytest.mark.parametrize("name", ["out.mrc", "out.xml", "out.dc.xml"])
def test_a_subtopic_goes_out_by_its_name_and_loading_it_back_harms_no_text(tmp_path, take_in, name):
    add(id="1", title="Optics", text="The full text.", abstract="In brief.", topics=["Science > Physics"])
    add(id="2", title="Two pasts", topics=["Art > History", "Sport > History"])
    before = list(Document.objects.order_by("id").values_list("content__text", "topics"))
    call_command("export_documents", tmp_path / name)
    assert b">Physics<" in (tmp_path / name).read_bytes() or b"\x1faPhysics\x1e" in (tmp_path / name).read_bytes()
    assert take_in(tmp_path / name)["created"] == 0
    assert list(Document.objects.order_by("id").values_list("content__text", "topics")) == before


def test_a_model_files_under_the_new_names_after_a_new_edition(tmp_path):
    trained_library("en")
    for edition in ("Astronomy", "Space science"):
        (tmp_path / "v.tsv").write_text(f"<urn:x:sky>\t{edition}\n")
        call_command("import_topics", tmp_path / "v.tsv")
    document = add(text=next(item["text"] for item in demo_records() if item["topics"] == ["Astronomy"]) + " Again.")
    assert (document.filing, current_tree().names(document.topics, "en")) == ("automatic", ["Space science"])


def test_a_class_number_is_a_label_once_a_topic_has_it(tmp_path, take_in):
    (tmp_path / "v.tsv").write_text("<urn:x:sky>\tAstronomy\t520\n")
    call_command("import_topics", tmp_path / "v.tsv")
    (tmp_path / "in.mrc").write_bytes(marc("082 04$a520", "084 __$aQB", "245 00$aStars").as_marc())
    take_in(tmp_path / "in.mrc")
    assert Document.objects.get().topics == [Topic.objects.get().pk]


@pytest.mark.parametrize("name", ["out.mrc", "out.xml", "out.dc.xml"])
def test_documents_without_an_id_or_a_title_are_known_when_they_come_back(tmp_path, take_in, name):
    add(title="Preface", text="To the first book.", topics=["Art"])
    add(title="Preface", text="To the second book.", topics=["Art"])
    add(text="A text with no title.")
    add(file=("notes.txt", b"Some notes in a file."))
    add(id="7", text="A text with an id and no title.")
    titles = sorted(Document.objects.values_list("title", flat=True))
    call_command("export_documents", tmp_path / name)
    counts = take_in(tmp_path / name)
    assert (counts["created"], counts["failed"]) == (0, 0)
    assert sorted(Document.objects.values_list("title", flat=True)) == titles


@pytest.mark.parametrize("name", ["out.xml", "out.dc.xml"])
def test_a_record_copied_from_an_export_and_retitled_is_another_document(tmp_path, take_in, name):
    add(title="Volume one")
    call_command("export_documents", tmp_path / name)
    (tmp_path / name).write_text((tmp_path / name).read_text().replace("Volume one", "Volume two"))
    assert take_in(tmp_path / name)["created"] == 1


def test_marc_records_without_001_are_the_same_if_only_their_subjects_differ(tmp_path, take_in):
    lines = [["952 __$aA"], ["650 _0$aStars.", "952 __$aA"], ["952 __$aB"]]
    (tmp_path / "in.mrc").write_bytes(b"".join(marc("245 00$aStars", *own).as_marc() for own in lines))
    assert take_in(tmp_path / "in.mrc")["created"] == 2
    call_command("export_documents", tmp_path / "out.mrc")
    assert take_in(tmp_path / "out.mrc")["duplicates"] == 2


def test_a_correction_withdraws_classmarks_earlier_guess_and_no_other_field(tmp_path, take_in):
    theirs = ["001 1", "245 00$aStars", "650 _4$82\\p$aFilm", "883 0_$82\\p$aAnnif"]
    guessed = marc(*theirs, "650 _4$81\\p$aSport", "883 0_$81\\p$aClassmark")
    (tmp_path / "in.mrc").write_bytes(guessed.as_marc())
    take_in(tmp_path / "in.mrc")
    add(id="1", title="Stars", topics=["Astronomy"])
    call_command("export_documents", tmp_path / "out.mrc")
    [record] = as_pymarc_reads("marc21", (tmp_path / "out.mrc").read_bytes())
    assert lines_of(record) == lines_of(marc(*theirs[:3], "650 _4$aAstronomy", theirs[3]))


def test_a_record_too_long_for_marc21_is_named_and_the_others_are_written(tmp_path):
    for id, abstract in (("1", ""), ("big", "word " * 25_000), ("3", "")):
        add(id=id, title="Serial", abstract=abstract)
    with pytest.raises(CommandError, match=r"Left out \(1\): “big”"):
        call_command("export_documents", tmp_path / "out.mrc")
    assert [one["001"].data for one in as_pymarc_reads("marc21", (tmp_path / "out.mrc").read_bytes())] == ["1", "3"]


@pytest.mark.parametrize("name", ["topics.ttl", "topics.rdf", "topics.xml"])
def test_a_vocabulary_imported_as_documents_is_refused_with_the_right_command(tmp_path, name):
    add(topics=["Art"])
    call_command("export_topics", tmp_path / name)
    [row] = read_rows(tmp_path / name, name)
    assert "import_topics" in row.error
