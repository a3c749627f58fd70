import pytest
from django.core.files.storage import default_storage

from classifier.examples import Text
from library.models import Document, Topic
from library.services.documents import bin
from library.services.documents.reading import document_text
from library.services.trained import model_files
from library.services.trained.explanations import Question, Why, explain
from tests.samples import trained_library

pytestmark = pytest.mark.django_db


def about(document, topics=None):
    return Question(document_text(document), "en", topics or document.topics, document.pk)


def test_the_words_stand_in_the_text_and_the_neighbours_are_other_documents(django_assert_num_queries):
    trained_library()
    documents = list(Document.objects.select_related("content")[:10])
    explain([about(documents[0])])
    with django_assert_num_queries(3):
        answers = explain([about(document) for document in documents])
    for document, why in zip(documents, answers, strict=True):
        assert why.words
        assert all(word in f"{document.title} {document.content.text}" for word, _weight in why.words)
        assert why.similar
        assert document not in dict(why.similar)


def test_a_document_in_the_bin_is_no_longer_a_neighbour():
    trained_library()
    question = about(Document.objects.first())
    nearest = explain([question])[0].similar[0][0]
    bin.trash(Document.objects.filter(pk=nearest.pk))
    assert nearest not in dict(explain([question])[0].similar)


def test_a_merged_topic_lends_its_words_to_the_one_it_joined():
    trained_library()
    document = Document.objects.first()
    words = explain([about(document)])[0].words
    new, old = Topic.objects.create(name="New", key="new"), Topic.objects.get(pk=document.topics[0])
    old.merged_into, old.retired_at = new, document.created_at
    old.save()
    assert explain([about(document, [new.pk])])[0].words == words


def test_without_a_model_or_its_file_there_is_no_answer():
    default_storage.delete(trained_library().file)
    model_files._loaded.clear()
    assert explain([Question(Text("", "The bank."), language, [1]) for language in ("en", "tr")]) == [Why(), Why()]
