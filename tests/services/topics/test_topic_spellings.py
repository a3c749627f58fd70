"""Topics' names are compared in the normal form of analysis and search."""

import unicodedata

import pytest

from classifier.languages import analyser_for, normal_form
from library.models import Document, Topic
from library.services.base.errors import LibraryError
from library.services.search import export
from library.services.topics import topic_merging
from library.services.topics.topic_editing import save_topic
from library.services.topics.topic_search import topics_like
from library.services.topics.topic_tree import current_tree, name_key
from tests.importing import run_import
from tests.samples import add

pytestmark = pytest.mark.django_db


def topics_made_by(*names):
    run_import("a.csv", "\n".join(["title,topics", *(f"{n},{name}" for n, name in enumerate(names))]).encode())
    assert Document.objects.count() == len(names)
    return list(Topic.objects.order_by("id").values_list("name", flat=True))


@pytest.mark.parametrize(
    ("language", "spellings"),
    [
        ("vi", ["Văn hoá", "Văn hóa", "VĂN HOÁ", unicodedata.normalize("NFD", "văn hoá")]),
        ("vi", ["Thuỷ sản", "Thủy sản"]),
        ("vi", ["Đời sống khoẻ", "Ðời sống khỏe", "ðời sống khoẻ"]),
        ("tr", ["Millî hikâye", "Milli hikaye", "MİLLÎ HİKÂYE"]),
        ("en", ["Children's ﬁction", "Children’s fic\u00adtion\u200b"]),
    ],
)
def test_spellings_that_analysis_takes_for_one_are_one_topic(language, spellings):
    assert {analyser_for(language).normalise(name) for name in spellings} == {normal_form(spellings[0])}
    assert topics_made_by(*spellings) == spellings[:1]
    assert topics_like(spellings[-1], current_tree(), language, 5) == [Topic.objects.get().pk]
    with pytest.raises(LibraryError, match="already a topic"):
        save_topic(Topic(name=spellings[-1]))


def test_different_words_stay_different_topics():
    names = ["Hoa", "Hóa", "Họa", "Cân", "Can", "Sinir", "Sınır"]
    assert topics_made_by(*names) == names


@pytest.fixture
def twins():
    """As release 0.2.0 stored them."""
    return [Topic.objects.create(name=name, key=name.lower()) for name in ("Văn hoá", "Văn hóa")]


def test_a_library_that_holds_both_spellings_keeps_them_apart(twins):
    assert [name_key(topic.name) for topic in twins] == [topic.key for topic in twins]
    for topic in twins:
        child = save_topic(Topic(name="Lễ hội", parent=topic))
        assert add(title=topic.name, topics=[topic.name.upper()]).topics == [topic.pk]
        assert current_tree().get(current_tree().path(child.pk)) == child.pk
        topic.seed_words = {"vi": ["lễ hội"]}
        save_topic(topic)
    headings = [record.topics[0].heading for record in export.records_of(export.chosen({}))]
    assert headings == ["Văn hoá", "Văn hóa"]


def test_they_can_be_merged(twins):
    old, new = twins
    document = add(topics=[old.name])
    topic_merging.merge(old.pk, new.pk)
    document.refresh_from_db()
    assert document.topics == [new.pk] == [current_tree().get(old.name)]
