from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.db.models import F

from classifier.examples import ClassifierError
from library.machine.broker import Queue
from library.models import Document, Job, TrainedModel
from library.services import housekeeping
from library.services.base import jobs
from library.services.base.errors import LibraryError
from library.services.documents import bin, editing
from library.services.files import stored_files
from library.services.promise import model_versions, preferences
from library.services.training import comparisons, training_jobs
from tests.samples import add, demo_records, file_everything, retrain_automatically, take, train, trained_library

pytestmark = pytest.mark.django_db
WORD = "zqxjkvbw"


def secret(topics=("Astronomy",), count=2):
    """Two documents, since a model may pass over a word that only one has."""
    texts = [f"The {WORD} comet has a {WORD} tail.", f"Astronomers saw {WORD} near a planet and {WORD} by a star."]
    ids = [add(text=text, topics=topics, language="en").pk for text in texts[:count]]
    return Document.objects.filter(pk__in=ids)


def purge(documents):
    bin.trash(documents)
    assert bin.purge(documents)


def settle():
    for _ in range(3):
        housekeeping.tick()
        while jobs.run_next_job(Queue.TRAINING):
            pass


def files_with_the_word():
    return [name for name in stored_files.present(("models",)) if WORD.encode() in b"".join(stored_files.chunks(name))]


def test_every_model_that_learned_from_it_goes_though_retraining_is_off_and_the_model_is_held():
    preferences.change(retrain_automatically=False)
    innocent, other_language, documents = trained_library(), trained_library("tr"), secret()
    held = train(method="keywords")
    train(method="linear")
    comparison = comparisons.start("en", ["linear", "elm"], folds=2, here=True)
    jobs.run(comparison.job)
    model_versions.roll_back("en")
    assert len(files_with_the_word()) == 4

    purge(documents)
    with pytest.raises(LibraryError, match="pruned"):
        model_versions.choose(comparison.results.first().model)
    assert model_versions.active_model("en") == held
    settle()
    assert files_with_the_word() == []
    now = model_versions.active_model("en")
    assert (now.method, now.held, now.documents) == ("keywords", True, 80)
    assert set(TrainedModel.objects.exclude(file="")) == {innocent, other_language, now}
    assert default_storage.exists(innocent.file)
    assert all(result.evaluation["accuracy"] for result in comparison.results.all())


def test_a_purge_during_a_training_has_its_result_replaced_too():
    trained_library()
    documents = secret()

    def purge_at_the_end(share, step):
        if share == 1 and documents.exists():
            purge(documents)

    jobs.run(jobs.create_here("train", {"language": "en"}), purge_at_the_end)
    assert len(files_with_the_word()) == 1
    preferences.change(retrain_automatically=False)
    settle()
    assert (files_with_the_word(), model_versions.active_model("en").version) == ([], 3)


def test_an_unlabelled_document_counts_only_for_a_model_that_read_such_documents():
    take(*demo_records()[:8], *[item | {"topics": []} for item in demo_records()[8:]])
    documents = secret(topics=())
    guessing = train()
    plain = train(method="keywords")
    assert files_with_the_word() == [guessing.file]
    purge(documents)
    settle()
    assert (files_with_the_word(), model_versions.active_model("en")) == ([], plain)


def test_a_document_that_has_changed_its_language_is_purged_from_the_model_of_the_earlier_one():
    documents = secret()
    trained_library()
    preferences.change(retrain_automatically=False)
    for document in documents:
        editing.edit(document, {"language": "de"}, None)
    assert files_with_the_word()
    purge(documents)
    settle()
    assert files_with_the_word() == []


def test_a_model_that_was_trained_while_it_lay_in_the_bin_stays():
    documents = secret()
    bin.trash(documents)
    documents.update(trashed_at=F("trashed_at") - timedelta(hours=1))
    trained = trained_library()
    bin.purge(documents)
    settle()
    assert model_versions.active_model("en") == trained


def test_a_model_that_can_have_no_successor_is_withdrawn():
    documents = secret()
    add(text="The wheat harvest was poor.", topics=["Farming"], language="en")
    train(method="keywords")
    assert files_with_the_word()
    purge(documents)
    settle()
    assert (files_with_the_word(), model_versions.active_model("en")) == ([], None)


def test_a_replacement_that_fails_is_announced_and_tried_again(admin_client, monkeypatch):
    def fail(*_arguments, **_options):
        raise ClassifierError("The method broke down.")

    documents = secret()
    trained_library()
    purge(documents)
    with monkeypatch.context() as patch:
        patch.setattr(training_jobs, "train", fail)
        settle()
    assert model_versions.active_model("en") is None
    assert "The method broke down." in admin_client.get("/admin/").text
    retrain_automatically()
    assert model_versions.active_model("en").documents == 80
    assert "The last training failed." not in admin_client.get("/admin/").text


def test_a_cancelled_replacement_is_asked_for_again():
    documents = secret()
    trained_library()
    purge(documents)
    preferences.change(retrain_automatically=False)
    housekeeping.tick()
    jobs.cancel(Job.objects.get(kind="replace_model"))
    settle()
    file_everything()
    assert (files_with_the_word(), model_versions.active_model("en").version) == ([], 2)
