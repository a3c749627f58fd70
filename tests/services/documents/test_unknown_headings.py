"""In a controlled scheme, a heading that the vocabulary lacks waits on its record."""

import re

import pytest

from library.formats.records import WRITERS
from library.models import MAIN, Document, Scheme, Topic
from library.models.imports import UnknownHeading
from library.services.documents import bin, heading_lists, labels, nearest_topics, unknown_headings
from library.services.documents.unknown_headings import Settled
from library.services.intake import import_report
from library.services.search import export
from library.services.topics.schemes import create_scheme, main_scheme
from library.services.topics.topic_editing import save_topic
from library.services.topics.topic_tree import current_tree
from tests.importing import causes, counts, labels_in, lines, run_import, undone

pytestmark = pytest.mark.django_db


class Thesaurus:
    def __init__(self, scheme):
        self.scheme, self.slug = scheme, scheme.slug
        self.ids = {name: save_topic(Topic(name=name, scheme=scheme)).pk for name in ("Physics", "Chemistry", "Art")}
        Scheme.objects.filter(pk=scheme.pk).update(controlled=True)

    def load(self, *headings, **options):
        """A record for each list of headings."""
        records = [
            {"id": str(n), "title": f"Title {n}", "text": f"Text {n}.", "language": "en", "schemes": {self.slug: own}}
            for n, own in enumerate(headings)
        ]
        return run_import("a.jsonl", lines(*records), **options)

    def listed(self, state="waiting"):
        return heading_lists.listed(heading_lists.in_state(state, self.scheme.pk))

    def waiting(self):
        return {heading.name: heading.records for heading in self.listed()}

    def key(self, name):
        return next(heading.key for heading in self.listed() if heading.name == name)

    def map(self, heading, name):
        return unknown_headings.map_to(self.key(heading), self.ids[name], None)

    @property
    def labels(self):
        return labels_in(self.slug)


@pytest.fixture(params=["main", "further"])
def thesaurus(request):
    return Thesaurus(main_scheme() if request.param == "main" else create_scheme("gnd"))


def test_a_misspelt_heading_makes_no_topic_and_is_reported_with_its_nearest(thesaurus):
    imported = thesaurus.load(["Physics", "Chemestry"], ["Chemestry"], ["Zoology"])
    assert (counts(imported), Topic.objects.count()) == ((3, 0, 0, 0), 3)
    assert thesaurus.labels == [["Physics"], [], []]
    near, far = causes(imported, "warnings")[1:]
    assert re.search("heading “Chemestry”.* stays on the record. The nearest topic: “Chemistry”.$", near)
    assert re.search("heading “Zoology”.* It stays on the record, but gives it no topic.$", far)
    assert ("“gnd”" in near) == (thesaurus.slug == "gnd")
    reported = import_report.summary(imported)["unknown_headings"]
    assert [(one["heading"], one["documents"], one["topic"]) for one in reported] == [
        ("Chemestry", 2, "Chemistry"),
        ("Zoology", 1, None),
    ]
    assert Document.objects.get(external_id="1").status == "review"
    again = thesaurus.load(["Physics", "Chemestry"], ["Chemestry"], ["Zoology"])
    assert (counts(again), causes(again, "warnings")) == ((0, 0, 3, 0), causes(imported, "warnings"))


def test_a_dry_run_reports_them_and_keeps_none(thesaurus):
    [reported] = import_report.summary(thesaurus.load(["Fysics"], dry_run=True))["unknown_headings"]
    assert (reported["heading"], reported["topic"], thesaurus.waiting()) == ("Fysics", "Physics", {})


def test_a_mapping_labels_all_its_records_and_later_imports(thesaurus):
    thesaurus.load(["Physics", "Chemestry"], ["CHEMESTRY "])
    [heading] = thesaurus.listed()
    assert unknown_headings.map_to(heading.key, heading.topic, None) == Settled(labelled=2)
    assert (thesaurus.labels, thesaurus.waiting()) == ([["Physics", "Chemistry"], ["Chemistry"]], {})
    later = thesaurus.load(["Physics", "Chemestry"], ["Chemestry"], ["chemestry"])
    assert (counts(later), causes(later, "warnings"), thesaurus.labels[2]) == ((1, 0, 2, 0), [], ["Chemistry"])

    assert unknown_headings.forget(heading.key)
    thesaurus.load([], [], [], ["Chemestry"])
    assert thesaurus.waiting() == {"Chemestry": 1}


def test_a_mapping_leaves_a_librarians_label(thesaurus):
    thesaurus.load(["Chemestry"], ["Chemestry"])
    labels.confirm(Document.objects.get(external_id="0"), [thesaurus.ids["Art"]], None, scheme_id=thesaurus.scheme.pk)
    assert thesaurus.map("Chemestry", "Chemistry") == Settled(labelled=1, kept=1)
    assert thesaurus.labels == [["Art"], ["Chemistry"]]


def test_a_models_unknown_topic_never_becomes_a_persons_label():
    thesaurus = Thesaurus(main_scheme())
    imported = run_import("a.jsonl", lines({"title": "One", "topics": ["Art", "Fysics"], "label_source": "model"}))
    assert causes(imported, "warnings") == ["A model's topic “Fysics” is unknown here, and was left out."]
    assert (thesaurus.labels, thesaurus.waiting(), Document.objects.get().filing) == ([["Art"]], {}, "automatic")


def test_an_accepted_heading_becomes_a_topic_with_its_uri(thesaurus):
    thesaurus.load([{"name": "Zoology", "uri": "urn:x:zoo"}, "Art"])
    unknown_headings.accept(thesaurus.key("Zoology"), None)
    assert thesaurus.labels == [["Art", "Zoology"]]
    assert Topic.objects.values_list("uri", "scheme").get(name="Zoology") == ("urn:x:zoo", thesaurus.scheme.pk)


def test_a_dismissed_heading_stays_on_its_record_but_is_not_reported_again(thesaurus):
    thesaurus.load(["Misc"])
    unknown_headings.dismiss(thesaurus.key("Misc"))
    assert causes(thesaurus.load(["Misc"], ["Misc"]), "warnings") == []
    assert (thesaurus.waiting(), [one.records for one in thesaurus.listed("dismissed")]) == ({}, [2])


def test_housekeeping_settles_a_heading_that_was_added_by_hand_and_what_a_mapping_left(thesaurus, monkeypatch):
    monkeypatch.setattr(unknown_headings, "AT_ONCE", 1)
    thesaurus.load(["Zoology"], ["Fysics"], ["Fysics"])
    unknown_headings.settle_what_is_due()
    assert thesaurus.map("Fysics", "Physics") == Settled(labelled=1, left=True)
    unknown_headings.settle_what_is_due()
    assert thesaurus.labels == [[], ["Physics"], ["Physics"]]
    save_topic(Topic(name="Zoology", scheme=thesaurus.scheme))
    unknown_headings.settle_what_is_due()
    assert thesaurus.labels[0] == ["Zoology"]


def test_a_corrected_record_drops_its_heading_and_an_undo_puts_it_back(thesaurus):
    thesaurus.load(["Art", "Fysics"], ["Art"])
    update = thesaurus.load(["Art"], ["Art", "Chemestry"])
    assert (counts(update), thesaurus.waiting()) == ((0, 2, 0, 0), {"Chemestry": 1})
    assert undone(update) == {"binned": 0, "reverted": 2, "spared": 0}
    assert (thesaurus.labels, thesaurus.waiting()) == ([["Art"], ["Art"]], {"Fysics": 1})


def test_a_heading_that_comes_back_follows_the_mapping_made_since(thesaurus):
    thesaurus.load(["Fysics"], ["Fysics"])
    update = thesaurus.load(["Art"])
    thesaurus.map("Fysics", "Physics")
    undone(update)
    assert thesaurus.labels == [["Physics"], ["Physics"]]


def test_an_update_with_only_unknown_headings_replaces_the_label_once_they_are_mapped(thesaurus):
    thesaurus.load(["Art"])
    update = thesaurus.load(["Fysics", "Chemestry"])
    assert thesaurus.labels == [["Art"]]
    thesaurus.map("Fysics", "Physics")
    thesaurus.map("Chemestry", "Chemistry")
    assert thesaurus.labels == [["Physics", "Chemistry"]]
    undone(update)
    assert thesaurus.labels == [["Art"]]


def test_headings_go_to_the_bin_and_are_purged_with_their_documents(thesaurus):
    undone(thesaurus.load(["Fysics"], ["Fysics"]))
    assert thesaurus.waiting() == {}
    bin.restore(Document.objects.filter(external_id="0"))
    bin.purge(Document.objects.all())
    assert (thesaurus.waiting(), UnknownHeading.objects.count()) == ({"Fysics": 1}, 1)


@pytest.mark.parametrize("key", ["jsonl", "csv", "marcxml"])
def test_an_export_keeps_them(thesaurus, key):
    thesaurus.load(["Art", "Fysics"], ["Chemestry"])
    name, written = f"e{WRITERS[key].ending}", b"".join(WRITERS[key].write(export.records_of(Document.objects.all())))
    assert b"Fysics" in written
    assert counts(run_import(name, written)) == (0, 0, 2, 0)
    if key != "marcxml":
        bin.trash(Document.objects.all())
        bin.purge(Document.objects.all())
        run_import(name, written)
    assert (thesaurus.labels, thesaurus.waiting()) == ([["Art"], []], {"Chemestry": 1, "Fysics": 1})


def test_an_older_export_does_not_bring_back_a_heading_that_was_mapped(thesaurus):
    thesaurus.load(["Art", "Fysics"])
    written = b"".join(WRITERS["jsonl"].write(export.records_of(Document.objects.all())))
    thesaurus.map("Fysics", "Physics")
    assert counts(run_import("e.jsonl", written)) == (0, 0, 1, 0)


def test_a_class_number_means_the_deepest_class_that_a_classification_has():
    dewey = create_scheme("ddc", marc_field="082")
    save_topic(Topic(name="Programming", notation="005", scheme=dewey))
    Scheme.objects.filter(pk=dewey.pk).update(controlled=True)
    run_import("a.jsonl", lines({"title": "React", "dc.subject.ddc": ["005.14", "891.73"]}))
    assert labels_in("ddc") == [["Programming"]]
    assert list(UnknownHeading.objects.values_list("name", flat=True)) == ["891.73"]


def test_the_nearest_is_found_by_any_name_whatever_its_accents():
    culture = save_topic(Topic(name="Culture", names={"vi": "Văn hóa"}, alternative_names={"tr": ["Kültür işleri"]}))
    save_topic(Topic(name="Văn học"))
    asked = ["van hoa", "KULTUR ISLERI", "Arts > Cultur", "Zzz", "https://example.org/culture"]
    assert nearest_topics.nearest(current_tree(MAIN), asked) == [culture.pk] * 3 + [None, None]


@pytest.mark.parametrize(
    ("heading", "notation"),
    [("810/820", "800"), ("4", "004"), ("4.6", "004.6"), ("531", "530"), ("QC174", "QC1"), ("910", ""), ("XC1", "")],
)
def test_the_nearest_class_is_one_whose_number_begins_alike(heading, notation):
    names = {"100": "Mind", "800": "Letters", "004": "Data", "004.6": "Networks", "530": "Physics", "QC1": "Optics"}
    ids = {number: save_topic(Topic(name=name, notation=number)).pk for number, name in names.items()}
    assert nearest_topics.nearest(current_tree(MAIN), [heading]) == [ids.get(notation)]
