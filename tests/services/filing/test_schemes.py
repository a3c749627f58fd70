import pytest
from django.core.files.storage import default_storage

from library.models import MAIN, Document, Job, LabelChange, Placement, Priority, Stage, TrainedModel, Work
from library.services.base import deciding_again, jobs, work
from library.services.documents import bin, labels
from library.services.filing import filing_batches
from library.services.promise import model_versions
from library.services.topics.schemes import create_scheme
from library.services.topics.topic_tree import current_tree
from library.services.trained import model_files
from tests.further_scheme import SKY, labelled_scheme, placement, standing, trained_scheme
from tests.samples import add, arrive, file_everything, record, take, train, trained_library
from tests.services.filing.test_filing import during_scoring, expire_leases

pytestmark = pytest.mark.django_db
ASTRONOMY, SKIES = ("automatic", ["Astronomy"]), ("automatic", ["Skies"])


def waiting(text=SKY):
    return Document.objects.get(pk=take(record(text))[0].document_id)


def test_a_file_is_read_once_and_filed_in_every_scheme(monkeypatch):
    dewey, read, real = trained_scheme(), [], filing_batches.read_original
    monkeypatch.setattr(filing_batches, "read_original", lambda item, **how: (read.append(item), real(item, **how)))
    document = add(file=("sky.txt", SKY.encode()))
    assert (standing(document, MAIN), standing(document, dewey.pk), read) == (ASTRONOMY, SKIES, [document])
    models = TrainedModel.objects.order_by("scheme").values_list("scheme", "pk")
    assert list(document.labels.order_by("scheme").values_list("scheme", "model")) == list(models)
    assert list(TrainedModel.objects.values_list("version", "active")) == [(1, True), (1, True)]


def test_a_document_waits_in_a_scheme_without_a_model_while_its_status_follows_the_main_one():
    dewey = labelled_scheme()
    train()
    document = add(text=SKY)
    assert (document.status, standing(document, dewey.pk)) == ("archived", ("review", "no_model"))
    train(scheme_id=dewey.pk)
    file_everything()
    assert standing(document, dewey.pk) == SKIES


def test_a_further_scheme_works_beside_an_empty_main_one():
    dewey, document = trained_scheme(in_main=False), add(text=SKY)
    assert (document.status, document.reason, standing(document, dewey.pk)) == ("review", "no_model", SKIES)


def test_a_persons_label_in_one_scheme_stops_no_filing_in_another():
    dewey = trained_scheme()
    assert standing(add(text=SKY, topics=["History"]), dewey.pk) == SKIES


@pytest.mark.parametrize("in_main", [True, False])
def test_a_label_given_during_a_batch_stands_and_the_other_scheme_is_still_filed(monkeypatch, in_main):
    dewey, document = trained_scheme(), waiting()
    own, name, other, filed = (MAIN, "History", dewey.pk, SKIES) if in_main else (dewey.pk, "Ages", MAIN, ASTRONOMY)
    during_scoring(monkeypatch, lambda: labels.confirm(document, [current_tree(own).get(name)], None, scheme_id=own))
    file_everything()
    assert (standing(document, own), standing(document, other)) == (("confirmed", [name]), filed)
    assert document.labels.count() == 2


def test_a_worker_that_lost_its_lease_writes_no_placement(monkeypatch):
    dewey, document = trained_scheme(), waiting()
    during_scoring(monkeypatch, lambda: (expire_leases(), filing_batches.file_next_batch()))
    file_everything()
    assert (document.labels.filter(scheme=dewey).count(), standing(document, dewey.pk)) == (1, SKIES)


def test_what_changes_between_scoring_and_writing_is_not_missed(monkeypatch):
    dewey, document, real = labelled_scheme(), waiting(), filing_batches._write
    changes = [lambda: train(scheme_id=dewey.pk), lambda: create_scheme("type")]
    monkeypatch.setattr(filing_batches, "_write", lambda *given: (changes and changes.pop()(), real(*given)))
    monkeypatch.setattr(deciding_again, "place_all", lambda _scheme_id: None)
    file_everything()
    assert list(document.placements.order_by("scheme").values_list("filing", flat=True)) == ["automatic", "review"]


@pytest.mark.parametrize("in_main", [True, False])
def test_deciding_again_in_one_scheme_leaves_what_a_model_archived_in_another(in_main):
    dewey = trained_scheme()
    asked, other = (MAIN, dewey.pk) if in_main else (dewey.pk, MAIN)
    model_versions.set_target(0.999, asked)
    document = add(text=SKY)
    before = standing(document, other)
    assert (standing(document, asked)[0], before[0]) == ("review", "automatic")
    model_versions.set_target(0.999, other)  # asked again, that scheme would now send it to review
    model_versions.set_target(0.8, asked)
    file_everything()
    assert (standing(document, asked)[0], standing(document, other)) == ("automatic", before)
    assert document.labels.filter(scheme=other).count() == 1


def test_requests_for_two_schemes_that_meet_are_both_served():
    dewey, document = trained_scheme(), add(text=SKY)
    for scheme_id in (MAIN, dewey.pk):
        model_versions.set_target(0.999, scheme_id)
        work.request(Document.objects.filter(pk=document.pk), Stage.FILING, Priority.AGAIN, scheme_id)
    file_everything()
    assert standing(document, MAIN) == standing(document, dewey.pk) == ("review", "no_evidence")


def test_a_new_scheme_places_the_documents_already_held_after_any_upload(monkeypatch):
    monkeypatch.setattr(deciding_again, "BATCH", 30)
    trained_library()
    archived, binned, broken = add(text=SKY), add(text="Binned."), add(file=("a.pdf", b"%PDF-1.7 broken"))
    bin.trash(Document.objects.filter(pk=binned.pk))
    types = create_scheme("type")
    assert not Work.objects.filter(stage=Stage.FILING).exists()
    deciding_again.run_waiting_jobs()
    upload = waiting("An upload.")
    assert filing_batches.file_next_batch() == 1
    assert standing(upload, types.pk) == ("review", "no_model")
    file_everything()
    assert Placement.objects.filter(filing="review", reason="no_model").count() == 83
    assert (broken.placements.count(), standing(archived, MAIN), archived.labels.count()) == (0, ASTRONOMY, 1)


def test_a_first_model_places_the_documents_that_have_no_placement():
    document = add(text=SKY)
    dewey = labelled_scheme(in_main=False)
    document.placements.all().delete()
    train(scheme_id=dewey.pk)
    file_everything()
    assert standing(document, dewey.pk) == SKIES


def test_a_new_model_queues_one_batch_under_its_lock_and_leaves_the_rest_to_a_job(monkeypatch):
    dewey = labelled_scheme()
    arrive(12)
    monkeypatch.setattr(deciding_again, "BATCH", 5)
    trained = train(scheme_id=dewey.pk)
    assert Work.objects.filter(stage=Stage.FILING).count() == 5
    file_everything()
    assert Placement.objects.filter(model=trained).count() == 12
    assert jobs.in_scheme(dewey.pk).filter(kind=deciding_again.KIND).last().result == {"documents": 7}
    assert not Job.objects.exclude(status="done").exists()


def test_a_lost_model_is_rebuilt_in_its_own_scheme_only():
    dewey = trained_scheme()
    default_storage.delete(model_versions.active_model("en", dewey.pk).file)
    document = add(text=SKY)
    assert (standing(document, MAIN), placement(document, dewey.pk).reason) == (ASTRONOMY, "no_model")
    assert list(LabelChange.objects.values_list("scheme", "language")) == [(dewey.pk, "en")]


def test_a_process_keeps_a_bounded_number_of_models_and_lets_go_of_the_one_longest_unused(monkeypatch):
    monkeypatch.setattr(model_files, "MOST_LOADED", 2)
    monkeypatch.setattr(model_files, "_loaded", {})
    read = []
    monkeypatch.setattr(model_files, "read", lambda trained: read.append(trained.scheme_id))
    for scheme_id in (1, 2, 1, 3, 1, 2):
        model_files.load(TrainedModel(scheme_id=scheme_id, language="en", active=True, file=str(scheme_id)))
    assert (read, len(model_files._loaded)) == ([1, 2, 3, 2], 2)
