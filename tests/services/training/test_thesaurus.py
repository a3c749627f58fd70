"""A large scheme in a library: suggesting from its first day, and learning at once from corrections."""

import pytest
from django.core.management import call_command

from library.models import Document, Topic, TrainedModel
from library.services.documents import bin, labels
from library.services.topics.topic_tree import current_tree
from library.services.trained import corrections, encoders, model_files
from tests.classifier.thesaurus import CONCEPTS, FIRST, WORDS, name_of, records
from tests.encoders import model_folder
from tests.samples import (
    add,
    demo_records,
    file_everything,
    record,
    retrain_automatically,
    take,
    train,
    trained_library,
)

pytestmark = pytest.mark.django_db
SKOS = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/> .
:tb a skos:Concept; skos:prefLabel "Tuberculosis"@en; skos:altLabel "Phthisis"@en; skos:related :spa .
:spa a skos:Concept; skos:prefLabel "Sanatoria"@en .
:fi a skos:Concept; skos:prefLabel "Finland"@en .
"""


@pytest.fixture
def thesaurus(tmp_path):
    rest = (f':c{n} a skos:Concept; skos:prefLabel "{name_of(n)}"@en .' for n in range(FIRST, FIRST + CONCEPTS))
    (path := tmp_path / "thesaurus.ttl").write_text(SKOS + "\n".join(rest))
    call_command("import_topics", str(path))


@pytest.fixture(autouse=True)
def _no_wait(monkeypatch):
    monkeypatch.setattr(corrections, "LOOK_EVERY", 0)


def names(topics):
    return current_tree().names(topics, "en")


def ranked(document):
    document.refresh_from_db()
    return names(topic for topic, _chance in document.ranking)


def topic(name):
    return Topic.objects.get(name=name).pk


def test_a_thesaurus_without_records_suggests_at_once_and_files_nothing(thesaurus):
    document = add(title="Phthisis in Finland", text="A short history of one disease.", language="en")
    assert [job.status for job in retrain_automatically()] == ["done"]
    assert set(ranked(document)[:2]) == {"Tuberculosis", "Finland"}
    assert "Sanatoria" in ranked(document)
    assert (set(names(document.suggested)), document.reason) == ({"Tuberculosis", "Finland"}, "no_evidence")


def test_a_correction_helps_the_next_similar_document_until_it_is_binned(thesaurus):
    examples = records(150)
    take(*[record(e.text.body, title=e.text.title, topics=map(name_of, e.topics), language="en") for e in examples])
    first = add(text=" ".join(WORDS[-14:]), language="en")
    train()
    labels.confirm(first, [topic("Sanatoria")], None)
    assert ranked(add(text=" ".join(WORDS[-13:]), language="en"))[0] == "Sanatoria"
    bin.trash(Document.objects.filter(pk=first.pk))
    assert "Sanatoria" not in ranked(add(text=" ".join(WORDS[-12:]), language="en"))
    assert TrainedModel.objects.count() == 1


def test_among_few_topics_a_correction_changes_the_suggestion_and_never_files_by_itself():
    trained = trained_library()
    words = [word for one in demo_records()[:3] for word in one["text"].split()[5:25]]
    first = add(text=" ".join(words), language="en")
    other = next(
        t.pk
        for t in current_tree().live_topics()
        if t.pk in model_files.load(trained).topics and t.pk not in first.suggested
    )
    labels.confirm(first, [other], None)
    second = add(text=" ".join(words[8:]), language="en")
    assert (second.suggested, second.status) == ([other], "review")
    # A model that somebody went back to is left as it was.
    TrainedModel.objects.filter(pk=trained.pk).update(held=True)
    assert add(text=" ".join(words[:-3]), language="en").suggested != [other]


def test_an_encoder_finds_a_name_in_another_language_and_is_not_needed_for_filing(thesaurus, tmp_path):
    meanings = [["Tuberculosis", "verem"], ["Finland", "finlandiya"], ["hastalığı"], ["ormanları"]]
    texts = ["verem hastalığı", "verem hastalığı için", "finlandiya ormanları", "finlandiya ormanları için"]
    take(*[record(text, language="tr") for text in texts])
    file_everything()
    assert retrain_automatically() == []
    call_command("install_encoder", str(model_folder(tmp_path / "tiny", meanings)))
    assert [job.status for job in retrain_automatically()] == ["done"]
    assert [ranked(one)[0] for one in Document.objects.order_by("id")] == ["Tuberculosis"] * 2 + ["Finland"] * 2
    encoders.remove()
    assert ranked(add(text="verem", language="tr"))[0] == "Tuberculosis"
