import numpy as np
import pytest

from classifier.model.promise import DENSE_UNTIL
from classifier.statistics import precision_interval
from library.models import CheckRound, Document, LabelSource, SpotCheck
from library.services.documents import bin, editing, labels
from library.services.promise import model_versions, spot_checks, tightening
from library.services.promise.promise_state import standings
from library.services.review import review_desk
from library.services.review.review_queue import all_queues
from library.services.topics.topic_tree import current_tree
from tests.checking import answer, checked_library, drawn, other_topic
from tests.importing import lines, run_import
from tests.samples import add, arrive, demo_records, familiar_texts, file_everything, record, take, train

pytestmark = pytest.mark.django_db


def tally():
    current, _earlier = spot_checks.measures("en")
    return current.right, current.checked


def test_about_the_chosen_share_is_drawn_and_filing_again_draws_no_more():
    checked_library(400, share=0.25)
    first = {document.pk for document in drawn()}
    assert 0.14 < len(first) / Document.objects.filter(filing="automatic").count() < 0.36
    editing.file_again(Document.objects.all())
    file_everything()
    assert {document.pk for document in drawn()} == first


def share_now():
    return standings()[0].share


def test_checks_are_dense_at_first_and_thin_out_once_enough_are_answered(monkeypatch):
    monkeypatch.setattr("classifier.model.promise.DENSE_UNTIL", 25)
    checked_library(400, share=0.02)
    assert 0.13 < len(drawn()) / Document.objects.filter(filing="automatic").count() < 0.27
    answer(drawn(), right=True)
    arrive(400, seed=1)
    assert (share_now(), len(drawn()) < 18) == (0.02, True)


def test_a_large_import_is_checked_densely_in_a_round_of_its_own_and_a_small_one_is_not(monkeypatch):
    monkeypatch.setattr("classifier.model.promise.DENSE_UNTIL", 10)
    monkeypatch.setattr("library.services.filing.filing_batches.BATCH", 100)
    checked_library(200, share=0.02)
    answer(drawn(), right=True)
    run_import("few.jsonl", lines(*({"text": text, "language": "en"} for text in familiar_texts(30, seed=1))))
    assert (share_now(), CheckRound.objects.count()) == (0.02, 1)
    run_import("many.jsonl", lines(*({"text": text, "language": "en"} for text in familiar_texts(400, seed=2))))
    assert (share_now(), CheckRound.objects.count(), tally(), len(drawn()) > 40) == (0.2, 2, (0, 0), True)


def test_dense_checks_show_a_fall_from_98_to_94_per_cent_four_times_in_five():
    right = np.random.default_rng(0).binomial(DENSE_UNTIL, 0.94, 300).tolist()
    assert np.mean([precision_interval(count, DENSE_UNTIL)[1] < 0.98 for count in right]) > 0.78


def test_a_large_import_leaves_a_short_queue_drawn_from_all_of_it(monkeypatch):
    monkeypatch.setattr(spot_checks, "MOST_OPEN", 30)
    monkeypatch.setattr("library.services.filing.filing_batches.BATCH", 40)
    checked_library(200)
    lowest = sorted(Document.objects.filter(filing="automatic"), key=spot_checks._lot)[:30]
    assert set(drawn()) == set(lowest)
    assert SpotCheck.objects.count() == 30


def test_any_persons_label_answers_a_check_but_a_bulk_acceptance():
    checked_library(0)
    known = demo_records()[0]
    by_import = add(id="7", text=known["text"], language="en")
    arrive(10)
    reviewed, corrected, accepted = [document for document in drawn() if document != by_import][:3]
    labels.confirm(reviewed, [*reviewed.topics, other_topic(reviewed)], None)
    labels.confirm(corrected, [other_topic(corrected)], None)
    labels.confirm(accepted, accepted.topics, None, source=LabelSource.BULK)
    take(record(known["text"], id="7", language="en", topics=known["topics"]))
    assert tally() == (2, 3)
    assert not {reviewed, corrected, accepted, by_import} & set(drawn())


def test_the_desk_hides_the_answer_and_undoing_takes_a_check_back(admin_user):
    checked_library(10)
    queue, document = all_queues()["spot_checks"], drawn()[0]
    [proposal] = queue.proposals([document], current_tree())
    assert (proposal.topics, proposal.ranking, proposal.blind) == ([], [], True)
    receipt = review_desk.decide(queue, document.pk, document.revision, "file", [other_topic(document)], admin_user)
    assert (tally(), document in queue.documents()) == ((0, 1), False)
    review_desk.undo(queue, [receipt], admin_user)
    assert (tally(), document in queue.documents()) == ((0, 0), True)


def test_a_document_in_the_bin_is_not_asked_about():
    checked_library(10)
    document = drawn()[0]
    bin.trash(Document.objects.filter(pk=document.pk))
    assert document not in drawn()


def test_checks_count_through_a_retraining_but_not_for_another_target():
    checked_library()
    answer(drawn()[:10], right=True)
    train()
    model_versions.set_target(0.8)
    assert tally() == (10, 10)
    model_versions.set_target(0.7)
    answer(drawn()[:5], right=True)
    current, earlier = spot_checks.measures("en")
    assert (current.round.target, current.checked, earlier.round.target, earlier.checked) == (0.7, 0, 0.8, 15)


def test_a_full_round_ends_so_that_old_answers_cannot_hide_new_errors(monkeypatch):
    monkeypatch.setattr(spot_checks, "ROUND_SIZE", 40)
    checked_library()
    answer(drawn(), right=True)
    assert spot_checks.measures("en")[0].verdict == "met"
    tightening.watch()
    tightening.watch()
    assert list(CheckRound.objects.order_by("id").values_list("settled", flat=True)) == [True, False]
    arrive(10, seed=1)
    answer(drawn(), right=False)
    tightening.watch()
    assert tightening.in_force().get().right == 0


def test_another_tools_label_is_kept_but_never_checked_and_can_be_filed_again():
    checked_library(0)
    known = demo_records()[0]
    wrong = next(item["topics"] for item in demo_records() if item["topics"] != known["topics"])
    foreign = add(text=known["text"], language="en", topics=wrong, label_source="model")
    assert (foreign.filing, foreign.model, drawn()) == ("automatic", None, [])
    guess = foreign.topics
    editing.file_again(Document.objects.filter(pk=foreign.pk))
    file_everything()
    foreign.refresh_from_db()
    assert (foreign.topics != guess, foreign.model.version, drawn()) == (True, 1, [foreign])


def test_another_tools_label_on_a_known_document_does_not_pass_for_our_models():
    checked_library(0)
    known = demo_records()[0]
    wrong = next(item["topics"] for item in demo_records() if item["topics"] != known["topics"])
    assert spot_checks.is_open(add(id="7", text=known["text"], language="en"))
    updated = add(id="7", text=known["text"], publisher="New", language="en", topics=wrong, label_source="model")
    assert (updated.filing, updated.model, updated.confidence, drawn()) == ("automatic", None, None, [])
