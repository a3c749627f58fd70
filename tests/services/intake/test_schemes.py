"""An import's rules hold in every scheme."""

import pytest
from django.db.models.functions import Now

from library.formats.record import FormatError
from library.formats.records import WRITERS
from library.models import Document, LabelChange, LabelSource, Placement, Topic
from library.services.documents import bin, labels
from library.services.intake import import_report
from library.services.intake.import_options import columns_from
from library.services.search import export
from library.services.topics.schemes import create_scheme, scheme_named
from library.services.topics.topic_tree import current_tree
from tests.importing import causes, counts, labels_in, lines, run_import, table, undone

pytestmark = pytest.mark.django_db

BOOK = {"id": "1", "title": "Optics", "text": "On light.", "language": "en"}


@pytest.fixture
def schemes():
    return create_scheme("ddc", "Dewey"), create_scheme("type", "Document types")


def book(**schemes):
    return lines({**BOOK, "topics": ["Light"], "schemes": schemes})


def live_topics(slug):
    """Without Dewey's main classes and divisions, which its numbers bring with them."""
    return sorted(topic.name for topic in current_tree(scheme_named(slug).pk).live_topics() if len(topic.name) > 2)


def correct(slug, name):
    scheme = scheme_named(slug)
    labels.confirm(Document.objects.get(), [current_tree(scheme.pk).get(name)], None, scheme_id=scheme.pk)


def test_each_scheme_gets_its_own_topics_and_label(schemes):
    assert counts(run_import("a.jsonl", book(ddc=["535", "Light"], type="Book"))) == (1, 0, 0, 0)
    assert [labels_in(slug) for slug in ("main", "ddc", "type")] == [[["Light"]], [["535", "Light"]], [["Book"]]]
    assert Topic.objects.filter(name="Light").count() == 2
    assert set(Placement.objects.values_list("filing", "label_source")) == {("confirmed", "import")}
    assert counts(run_import("a.jsonl", book(ddc=["Light", "535"], type="Book"))) == (0, 0, 1, 0)


def test_an_update_changes_only_the_schemes_that_it_names(schemes):
    run_import("a.jsonl", book(ddc=["535"], type=["Book"]))
    LabelChange.objects.all().delete()
    update = run_import("b.jsonl", book(ddc=["530"]))
    assert (counts(update), labels_in("ddc"), labels_in("type")) == ((0, 1, 0, 0), [["530"]], [["Book"]])
    assert set(LabelChange.objects.values_list("scheme_id", "language")) == {(schemes[0].pk, "en")}
    assert undone(update) == {"binned": 0, "reverted": 1, "spared": 0}
    assert (labels_in("ddc"), labels_in("type"), live_topics("ddc")) == ([["535"]], [["Book"]], ["535"])


def test_a_librarians_label_stays_while_another_scheme_is_updated(schemes):
    run_import("a.jsonl", book(ddc=["535", "530"], type=["Book"]))
    correct("ddc", "530")
    again = run_import("b.jsonl", book(ddc=["540"], type=["Thesis"]))
    assert (labels_in("ddc"), labels_in("type"), live_topics("ddc")) == ([["530"]], [["Thesis"]], ["530", "535"])
    assert causes(again, "warnings") == ["In “Dewey” it brings other topics (540). The document keeps its own (530)."]


def test_an_undo_spares_the_scheme_that_was_corrected_since(schemes):
    run_import("a.jsonl", book(ddc=["535"], type=["Book"]))
    update = run_import("b.jsonl", book(ddc=["530", "540"], type=["Thesis"]))
    correct("ddc", "540")
    undone(update)
    assert (labels_in("ddc"), labels_in("type")) == ([["540"]], [["Book"]])


def test_a_models_label_stays_a_models_and_yields_to_a_persons(schemes):
    guessed = {**BOOK, "schemes": {"ddc": ["535"], "type": ["Book"]}, "scheme_sources": {"ddc": "model"}}
    run_import("a.jsonl", lines(guessed))
    assert list(Placement.objects.order_by("scheme").values_list("filing", flat=True)) == ["automatic", "confirmed"]
    assert counts(run_import("a.jsonl", lines(guessed))) == (0, 0, 1, 0)
    run_import("b.jsonl", book(ddc=["530"]))
    run_import("a.jsonl", lines(guessed))
    assert labels_in("ddc") == [["530"]]


def test_another_text_takes_back_a_guess_in_a_further_scheme(schemes):
    run_import("a.jsonl", lines({**BOOK, "schemes": {"ddc": ["535"]}, "scheme_sources": {"ddc": "model"}}))
    run_import("b.jsonl", lines({**BOOK, "text": "Of something else."}))
    assert labels_in("ddc") == [[]]


def test_undone_topics_come_back_with_their_document(schemes):
    undone(run_import("a.jsonl", book(ddc=["500 > 535"])))
    assert live_topics("ddc") == []
    bin.restore(Document.objects.all())
    assert (labels_in("ddc"), live_topics("ddc")) == ([["535"]], ["500", "535"])


def test_after_an_undo_a_record_replaces_every_schemes_label(schemes):
    undone(run_import("a.jsonl", book(ddc=["535"], type=["Book"])))
    run_import("b.jsonl", book(ddc=["530"]))
    assert (labels_in("ddc"), labels_in("type")) == ([["530"]], [[]])


def test_an_unknown_slug_refuses_its_row_and_the_file_is_kept(schemes):
    imported = run_import("a.jsonl", book(udc=["535"]) + lines({"title": "Sound"}))
    assert counts(imported) == (1, 0, 0, 1)
    assert "There is no scheme “udc”, so the record was not taken. The schemes: main, ddc, type." in causes(imported)[0]
    assert imported.original_id
    assert not Topic.objects.exists()


def test_a_row_that_one_scheme_refuses_makes_no_topic_in_another(schemes):
    assert counts(run_import("a.jsonl", book(ddc=["535"], type=["x" * 600]))) == (0, 0, 0, 1)
    assert not Topic.objects.exists()


def test_a_dry_run_knows_the_labels_that_are_held_and_changes_none(schemes):
    run_import("a.jsonl", book(ddc=["535"]))
    assert counts(run_import("a.jsonl", book(ddc=["535"]), dry_run=True)) == (0, 0, 1, 0)
    trial = run_import("b.jsonl", book(ddc=["530"]), dry_run=True)
    assert (counts(trial), import_report.summary(trial)["new_topics"]) == ((0, 1, 0, 0), ["Dewey: 530"])
    assert (labels_in("ddc"), live_topics("ddc")) == ([["535"]], ["535"])


def test_two_rows_with_one_id_conflict_if_they_differ_in_a_further_scheme(schemes):
    assert counts(run_import("a.jsonl", book(ddc=["535"]) + book(ddc=["530"]))) == (1, 0, 0, 1)
    assert labels_in("ddc") == [["535"]]


def test_without_an_id_other_topics_make_no_other_document_but_a_mended_file_corrects_them(schemes):
    first = run_import("a.csv", table(["title", "ddc"], ["Optics", "553"]))
    mended = table(["title", "ddc"], ["Optics", "535"])
    assert (counts(run_import("b.csv", mended)), labels_in("ddc")) == ((0, 0, 1, 0), [["553"]])
    assert counts(run_import("b.csv", mended, mends=first)) == (0, 1, 0, 0)
    assert (labels_in("ddc"), live_topics("ddc")) == ([["535"]], ["535"])


def test_a_column_maps_by_a_schemes_slug_or_name_or_by_choice(schemes):
    rows = table(["Title", "DEWEY", "Tür", "Subject"], ["Optics", "535; 530", "Book", "Light"])
    imported = run_import("a.csv", rows, columns=columns_from(["Tür=type"]))
    assert [labels_in(slug) for slug in ("main", "ddc", "type")] == [[["Light"]], [["535", "530"]], [["Book"]]]
    assert import_report.summary(imported)["columns"]["DEWEY"] == "scheme:ddc"
    assert Document.objects.get().metadata == {}
    with pytest.raises(FormatError, match=r"cannot be mapped to “scheme:udc”.*scheme:ddc, scheme:type"):
        columns_from(["Tür=scheme:udc"])


def test_a_scheme_takes_no_column_of_another_field():
    create_scheme("language"), create_scheme("topics", "Themes")
    run_import("a.jsonl", lines({**BOOK, "topics": ["Light"]}))
    assert (labels_in("main"), Document.objects.get().language) == ([["Light"]], "en")
    assert (labels_in("language"), labels_in("topics")) == ([[]], [[]])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.csv",
            table(["title", "ddc", "type", "shelf"], ["Optics", " 535 ", "Book", "A"], ["Sound", "", "Map", "B"]),
        ),
        (
            "a.jsonl",
            lines({"title": "Optics", "ddc": ["535"], "type": "Book"}, {"title": "Sound", "ddc": [], "type": "Map"}),
        ),
        ("a.jsonl", lines({**BOOK, "ddc": 535, "type": "Book"}, {"id": "2", "title": "Sound", "type": "Map"})),
    ],
    ids=["table", "records", "records with ids"],
)
def test_columns_that_were_metadata_give_labels_once_their_schemes_are_added(name, content):
    run_import(name, content)
    create_scheme("ddc")
    assert counts(run_import(name, content)) == (0, 1, 1, 0)
    create_scheme("type")
    assert counts(run_import(name, content)) == (0, 2, 0, 0)
    assert counts(run_import(name, content)) == (0, 0, 2, 0)
    assert (labels_in("ddc"), labels_in("type")) == ([["535"], []], [["Book"], ["Map"]])


@pytest.mark.parametrize("key", ["jsonl", "csv", "xlsx", "zip"])
def test_an_export_returns_as_duplicates_and_restores_every_label(key):
    run_import("old.jsonl", lines({"title": "Old", "text": "Held before.", "ddc": "999"}))
    create_scheme("ddc"), create_scheme("type")
    schemes = {"ddc": [{"name": "Optics, applied", "notation": "535"}], "type": ["Book", "=Map"]}
    run_import("a.jsonl", lines({**BOOK, "schemes": schemes, "scheme_sources": {"ddc": "model", "type": "review"}}))
    name, written = f"e{WRITERS[key].ending}", b"".join(WRITERS[key].write(export.records_of(Document.objects.all())))
    assert counts(run_import(name, written)) == (0, 0, 2, 0)

    bin.trash(Document.objects.all())
    bin.purge(Document.objects.all())
    Topic.objects.update(undone=True, retired_at=Now())  # as in a new library, nothing finds them
    assert counts(run_import(name, written)) == (2, 0, 0, 0)
    assert (labels_in("ddc"), labels_in("type")) == ([[], ["Optics, applied"]], [[], ["Book", "=Map"]])
    sources = Placement.objects.exclude(topics=[]).order_by("scheme").values_list("label_source", flat=True)
    assert list(sources) == [LabelSource.MODEL, LabelSource.REVIEW]
    assert Topic.objects.get(name="Optics, applied", undone=False).notation == "535"


def test_correcting_a_models_topic_in_an_export_makes_it_a_persons(schemes):
    run_import("a.jsonl", lines({**BOOK, "schemes": {"ddc": ["535"]}, "scheme_sources": {"ddc": "model"}}))
    written = b"".join(WRITERS["csv"].write(export.records_of(Document.objects.all())))
    run_import("e.csv", written.replace(b',"535",', b',"530",'))
    assert (labels_in("ddc"), Placement.objects.get(scheme=schemes[0]).filing) == ([["530"]], "confirmed")
