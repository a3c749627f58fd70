import unicodedata

import pytest

from library.formats.record import Subject
from library.models import Topic
from library.services.base.errors import LibraryError
from library.services.topics.topic_editing import save_topic
from library.services.topics.topic_tree import current_tree, same_name
from tests.samples import record, take

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Spor", " SPOR ", True),
        ("Sağlık", "SAĞLIK", True),
        ("Bilim", "BİLİM", True),
        ("science", "SCIENCE", True),
        ("Đời sống", unicodedata.normalize("NFD", "ÐỜI  SỐNG"), True),
        ("ma", "má", False),
        ("sinir", "sınır", False),
        ("SİNİR", "sınır", False),
    ],
)
def test_names_are_the_same_only_if_they_differ_in_case_or_spacing(one, other, same):
    assert same_name(one, other) == same_name(other, one) == same
    take(record("a", topics=[one]), record("b", topics=[other]))
    assert Topic.objects.count() == (1 if same else 2)


def test_sinir_is_not_confused_with_its_dotless_twin_in_capitals():
    take(record("a", topics=["SINIR"], language="tr"), record("b", topics=["Sınır"], language="tr"))
    assert Topic.objects.count() == 1


def test_a_topic_is_found_by_any_name_its_uri_its_notation_or_its_path():
    science = save_topic(Topic(names={"en": "Science", "tr": "Bilim"}))
    physics = save_topic(
        Topic(
            parent=science,
            names={"en": "Physics"},
            alternative_names={"tr": ["Fizik"]},
            uri="urn:p",
            notation="530",
        )
    )
    tree = current_tree()
    for name in ("physics", "FİZİK", "urn:p", "530", "Bilim > Physics", Subject("Anything", uri="urn:p")):
        assert tree.find(name) == physics.pk
    assert (tree.name(science.pk, "tr"), tree.name(science.pk, "vi")) == ("Bilim", "Science")


def test_an_ambiguous_name_is_an_error_that_lists_names_that_work():
    take(record("a", topics=["History"]), record("b", topics=["Art > History"]))
    tree = current_tree()
    with pytest.raises(LibraryError, match="“> History”, “Art > History”"):
        tree.find("history")
    assert all(tree.find(tree.path(topic_id)) == topic_id for topic_id in tree.topics)


def test_siblings_cannot_share_a_name_in_any_language():
    save_topic(Topic(names={"en": "Sport", "tr": "Spor"}))
    with pytest.raises(LibraryError, match="already a topic"):
        save_topic(Topic(names={"en": "Games", "tr": "SPOR"}))


def test_a_topic_cannot_be_moved_under_its_own_subtopic():
    top = save_topic(Topic(name="Top"))
    top.parent = save_topic(Topic(name="Below", parent=top))
    with pytest.raises(LibraryError, match="under itself"):
        save_topic(top)


def test_a_renamed_topic_no_longer_answers_to_its_old_name():
    topic = save_topic(Topic(names={"en": "Sprot"}))
    topic.names = {"en": "Sport"}
    save_topic(topic)
    assert (current_tree().find("Sprot"), current_tree().name(topic.pk, "tr")) == (None, "Sport")
    topic.name = "Games"
    save_topic(topic)
    assert (current_tree().find("Sport"), current_tree().name(topic.pk, "en")) == (None, "Games")
