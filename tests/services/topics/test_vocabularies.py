import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from library.formats.record import FormatError, Record, Subject
from library.formats.vocabularies import Concept, Vocabulary
from library.models import Document, Topic
from library.models.topics import TopicChange
from library.services.base.errors import LibraryError
from library.services.intake.admitting import admit_one
from library.services.topics.topic_editing import save_topic
from library.services.topics.topic_tree import current_tree
from library.services.topics.vocabularies import apply_vocabulary, export_topics, import_topics

pytestmark = pytest.mark.django_db


def concept(key, name, *broader, **more):
    names = name if isinstance(name, dict) else {"en": name}
    return Concept(f"urn:x:{key}", names, broader=[f"urn:x:{parent}" for parent in broader], **more)


def apply(*concepts, **options):
    return apply_vocabulary(Vocabulary(list(concepts)), **options)


def paths():
    tree = current_tree()
    return sorted(" > ".join(above.name for above in tree.lineage(topic.pk)) for topic, _ in tree.walk())


def counts(summary):
    return summary.created, summary.updated, summary.unchanged


def label(*names, language="en"):
    admission = admit_one(Record(title=str(names), topics=list(map(Subject, names)), language=language), None)
    return Document.objects.get(pk=admission.document_id)


def topic(key):
    return Topic.objects.get(uri=f"urn:x:{key}")


SCIENCE = concept("s", {"en": "Science", "tr": "Bilim"})
PHYSICS = concept("p", {"en": "Physics", "vi": "Vật lý"}, "s", notation="530", alternative_names={"tr": ["Fizik"]})


@pytest.mark.parametrize("name", ["urn:x:p", "530", "physics", "Vật lý", "Fizik", "Bilim > Physics"])
def test_a_record_names_a_topic_by_uri_notation_or_any_name(name):
    apply(PHYSICS, SCIENCE)
    assert label(name).topics == [topic("p").pk]
    assert paths() == ["Science", "Science > Physics"]


def test_the_same_edition_again_changes_nothing():
    assert counts(apply(SCIENCE, PHYSICS)) == (2, 0, 0)
    assert counts(apply(SCIENCE, PHYSICS)) == (0, 0, 2)


def test_a_dry_run_only_counts():
    assert counts(apply(SCIENCE, PHYSICS, dry_run=True)) == (2, 0, 0)
    assert paths() == []


def test_a_newer_edition_renames_and_moves_and_labels_follow():
    apply(SCIENCE, PHYSICS, concept("gone", "Left out"))
    document = label("Physics")
    summary = apply(SCIENCE, concept("n", "Nature"), concept("p", "Physical science", "n"))
    assert counts(summary) == (1, 1, 1)
    assert paths() == ["Left out", "Nature", "Nature > Physical science", "Science"]
    document.refresh_from_db()
    assert document.topics == [topic("p").pk] == [current_tree().get("Physics")]
    assert topic("p").names == {"en": "Physical science", "vi": "Vật lý"}


def test_an_edition_may_swap_two_names_and_turn_the_tree_over():
    apply(concept("a", "A"), concept("b", "B"), concept("c", "C", "a"))
    apply(concept("a", "B"), concept("b", "A"))
    assert (topic("a").name, topic("b").name) == ("B", "A")
    apply(concept("a", "B", "c"), concept("c", "C"))
    assert paths() == ["A", "C", "C > B"]


def test_lists_and_translations_add_names_and_move_nothing():
    apply(SCIENCE, PHYSICS)
    for _twice in range(2):
        import_topics(io.BytesIO(b"<urn:x:p>\tFizik bilimi\n"), "tr.tsv", language="Turkish")
        apply(concept("p", {"de": "Physik"}))
    assert topic("p").names == {"en": "Physics", "vi": "Vật lý", "tr": "Fizik bilimi", "de": "Physik"}
    assert paths() == ["Science", "Science > Physics"]


def test_a_list_in_no_stated_language_renames_only_where_that_is_clear():
    apply(SCIENCE, concept("a", "Art"))
    summary = import_topics(io.BytesIO(b"<urn:x:s>\tWissenschaft\n<urn:x:a>\tArts\n"), "v.tsv")
    assert [(error.row, "which language" in error.cause) for error in summary.errors] == [(1, True)]
    assert (paths(), topic("a").names) == (["Arts", "Science"], {"en": "Arts"})


@pytest.mark.parametrize(
    "subject", [Subject("Physics"), Subject("urn:x:p"), Subject("urn:x:p", "urn:x:p"), Subject("530")]
)
def test_topics_that_records_made_earlier_become_the_vocabularys(subject):
    document = Document.objects.get(pk=admit_one(Record(title="T", topics=[subject], language="en"), None).document_id)
    assert counts(apply(SCIENCE, PHYSICS)) == (1, 1, 0)
    assert document.topics == [topic("p").pk]
    assert paths() == ["Science", "Science > Physics"]


def test_a_namesake_in_another_place_is_not_taken_for_the_concept():
    label("Sport > Physics")
    apply(SCIENCE, PHYSICS)
    assert paths() == ["Science", "Science > Physics", "Sport", "Sport > Physics"]


def test_of_several_broader_concepts_a_topic_keeps_the_one_it_has():
    apply(concept("a", "A"), concept("b", "B"), concept("c", "C", "b"))
    summary = apply(concept("c", "C", "unknown", "a", "b"))
    assert paths() == ["A", "B", "B > C"]
    assert (summary.notes, len(topic("c").also_under)) == ([], 1)


def test_a_cycle_is_cut():
    summary = apply(concept("a", "A", "b"), concept("b", "B", "a"), concept("c", "C", "c"))
    assert paths() == ["B", "B > A", "C"]
    assert "lead back to it (2)" in summary.notes[0]


def test_equal_sibling_names_are_told_apart_and_never_guessed_between():
    mercury = [concept("1", "Mercury", notation="523"), concept("2", "mercury")]
    apply(*mercury)
    assert paths() == ["Mercury (523)", "mercury (2)"]
    assert counts(apply(*mercury)) == (0, 0, 2)
    with pytest.raises(LibraryError, match="several topics"):
        current_tree().get("Mercury")


def test_one_word_in_two_languages_is_no_clash():
    apply(concept("1", {"en": "top", "tr": "tepe"}), concept("2", {"en": "ball", "tr": "top"}))
    assert current_tree().get("top", "tr") == topic("2").pk
    edited = topic("2")
    edited.notation = "796"
    assert save_topic(edited).names == {"en": "ball", "tr": "top"}


def test_a_deprecated_concept_leads_to_its_successor_unless_it_is_in_use():
    apply(concept("used", "Used"), concept("idle", "Idle"), concept("child", "Child", "idle"))
    document = label("Used")
    leaving = {"deprecated": True, "replaced_by": "urn:x:new"}
    summary = apply(
        concept("new", "Used"),
        *(concept(key, key.title(), **leaving) for key in ("used", "idle", "older")),
        concept("child", "Child", "idle"),
        concept("dead", "Dead", deprecated=True),
    )
    assert paths() == ["Used", "Used (used)", "Used > Child"]
    assert summary.deprecated == 3
    assert Document.objects.get().topics == document.topics == [topic("used").pk]
    assert {current_tree().get(name) for name in ("urn:x:idle", "urn:x:older", "Idle")} == {topic("new").pk}


def test_a_bad_concept_fails_alone():
    summary = apply(SCIENCE, concept("s", "Again"), concept("long", "x" * 501), concept("nameless", {}))
    assert [error.row for error in summary.errors] == ["urn:x:s", "urn:x:long", "urn:x:nameless"]
    assert paths() == ["Science"]


def test_a_tree_past_the_limit_of_depth_is_refused_whole():
    with pytest.raises(FormatError, match="CLASSMARK_MAX_NESTING"):
        apply(*(concept(n, f"N{n}", n + 1) for n in range(100)))
    assert paths() == []


def test_a_vocabulary_of_any_size_takes_a_few_statements(django_assert_max_num_queries):
    for name in ("Old", "New"):
        with django_assert_max_num_queries(20):
            apply(*(concept(n, f"{name} {n}", *([n // 10] if n else [])) for n in range(2000)))
    assert current_tree().path(topic(1999).pk) == "New 0 > New 1 > New 19 > New 199 > New 1999"


def snapshot():
    return {
        (one.public_uri, one.name, one.notation, one.parent and one.parent.public_uri, bool(one.retired_at)): (
            one.names,
            {language: sorted(names) for language, names in one.alternative_names.items()},
        )
        for one in Topic.objects.all()
    }


@pytest.mark.parametrize("format", ["turtle", "rdfxml"])
def test_an_export_restores_the_topics_here_and_in_another_library(format):
    apply(SCIENCE, PHYSICS, concept("old", "Old", deprecated=True, replaced_by="urn:x:p"))
    save_topic(Topic(name="Our own", parent=topic("s")))
    before, data = snapshot(), export_topics(format)
    assert counts(import_topics(io.BytesIO(data), "topics.rdf")) == (0, 0, 3)
    Topic.objects.all()._raw_delete("default")
    TopicChange.objects.all().delete()
    import_topics(io.BytesIO(data), "topics.rdf")
    assert snapshot() == before


def test_a_real_vocabulary_is_imported_whole(shared):
    with (shared / "samples/skos-yso-archaeology.ttl").open("rb") as file:
        summary = import_topics(file, file.name)
    assert (summary.created, summary.errors) == (130, [])
    ships = Topic.objects.get(uri="http://www.yso.fi/onto/yso/p8869")
    assert ships.names == {"en": "ship finds", "fi": "laivalöydöt", "sv": "skeppsfynd"}


KEYS = st.sampled_from("abcde")
CONCEPTS = st.builds(
    lambda key, names, broader, successor, **more: concept(
        key, names, *broader, replaced_by=f"urn:x:{successor}", **more
    ),
    KEYS,
    st.dictionaries(st.sampled_from(["en", "tr", ""]), st.sampled_from(["X", "x", "Y", "X (a)"]), min_size=1),
    st.lists(KEYS, max_size=2),
    KEYS,
    notation=st.sampled_from(["", "1"]),
    deprecated=st.sampled_from([False, False, True]),
)


@settings(derandomize=True, max_examples=100, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.lists(CONCEPTS, max_size=5, unique_by=lambda one: one.uri), max_size=3))
def test_any_run_of_editions_leaves_a_tree_and_every_uri_with_its_topic(editions):
    Topic.objects.all()._raw_delete("default")
    TopicChange.objects.all().delete()
    ids = {}
    for edition in editions:
        apply(*edition)
        now = dict(Topic.objects.values_list("uri", "id"))
        assert ids.items() <= now.items()
        ids = now
        assert len(paths()) == Topic.objects.filter(retired_at=None).count()
        assert all(current_tree().live(pk) in (None, *ids.values()) for pk in ids.values())
