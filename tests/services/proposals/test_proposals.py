from datetime import timedelta

import pytest
from django.db.models import F

from library.models import Document, Job, Label, ProposedTopic, Topic, TypicalDocument
from library.services.base import jobs
from library.services.base.errors import ChangedMeanwhile, LibraryError
from library.services.documents import bin, labels
from library.services.promise.scheme_editing import remove
from library.services.proposals import deciding, describing, grouping
from library.services.review.review_selection import Selection
from library.services.topics.schemes import all_schemes, create_scheme
from library.services.topics.topic_editing import save_topic
from library.services.topics.topic_tree import current_tree
from library.services.training import training_jobs
from tests.proposing import FIELDS, SIZES, arrive, field_of, proposed, run_jobs
from tests.samples import file_everything, train

pytestmark = pytest.mark.django_db


@pytest.fixture
def three():
    arrive()
    return proposed()


def sizes():
    return [proposal.size for proposal in describing.listed()]


def unasked():
    Document.objects.update(created_at=F("created_at") - timedelta(minutes=1))
    return [job.arguments["language"] for job in grouping.request_what_is_due()]


def test_each_group_is_proposed_with_its_words_and_size_and_no_topic_is_made(three):
    assert {field: proposal.size for field, proposal in three.items()} == SIZES
    for field, proposal in three.items():
        assert set(proposal.keywords) == set(FIELDS[field].split())
    assert not Topic.objects.exists()


def test_accepting_seeds_a_topic_and_puts_typical_documents_first_but_gives_no_label(three):
    deciding.rename({three["farm"].pk: " Farming ", three["ward"].pk: "Science > Medicine"})
    farming, medicine = (own.topic for own in deciding.accept([three["ward"].pk, three["farm"].pk]))
    assert (farming.name, farming.seed_words) == ("Farming", {"en": three["farm"].keywords})
    assert current_tree().path(medicine.pk) == "Science > Medicine"
    assert not Label.objects.exists()
    assert set(Document.objects.values_list("status", flat=True)) == {"review"}

    desk, oldest = Selection("review", all_schemes()), Document.objects.earliest("id")
    handed = desk.hand_out("seat", 7)
    in_turn = [three[field].documents[rank] for rank in range(3) for field in ("farm", "ward")]
    assert [document.pk for document in handed] == [*in_turn, oldest.pk]
    offers = desk.offers(handed, 1, current_tree())
    assert [offer.proposal.topics for offer in offers] == [[farming.pk], [medicine.pk]] * 3 + [[]]
    assert Selection("review", all_schemes(), asked_order="newest").hand_out("seat", 1) == [
        Document.objects.latest("id")
    ]


def test_the_seeds_alone_give_right_suggestions_and_typical_documents_are_no_evidence(three):
    accepted = deciding.accept([proposal.pk for proposal in three.values()])
    train()
    file_everything()
    for proposal, own in zip(three.values(), accepted, strict=True):
        assert {tuple(row.suggested) for row in Document.objects.filter(pk__in=proposal.documents)} == {(own.topic.pk,)}
    typical, other = three["sky"].documents[0], three["sky"].documents[-1]
    labels.confirm_many({typical: [accepted[0].topic.pk], other: [accepted[0].topic.pk]}, None, source="review")
    assert {e.key: e.evidence for e in training_jobs.confirmed_examples("en")} == {typical: False, other: True}


def test_groups_of_one_name_become_one_topic_which_keeps_its_own_seed_words(three):
    earlier = save_topic(Topic(name="Nature", seed_words={"en": ["forest"], "tr": ["orman"]}))
    deciding.rename({three["sky"].pk: "nature", three["farm"].pk: "Nature"})
    accepted = deciding.accept([three["sky"].pk, three["farm"].pk])
    assert [(own.topic, own.is_new) for own in accepted] == [(earlier, False)] * 2
    seeds = {"en": ["forest", *three["sky"].keywords, *three["farm"].keywords], "tr": ["orman"]}
    assert Topic.objects.get().seed_words == seeds
    assert TypicalDocument.objects.count() == 3


def test_joining_keeps_a_given_name_and_splitting_gives_the_parts_back(three):
    deciding.rename({three["ward"].pk: "Life"})
    two = deciding.join([three["farm"].pk, three["ward"].pk])
    assert (two.name, two.documents[:2]) == ("Life", [three["farm"].documents[0], three["ward"].documents[0]])
    assert sizes() == [20, 16]
    whole = deciding.join([two.pk, three["sky"].pk])
    assert sizes() == [36]
    assert deciding.split(whole.pk) is None
    assert list(describing.listed()) == list(ProposedTopic.objects.order_by("-size")) == list(three.values())


def test_a_mixed_group_is_split_by_a_job_and_one_without_a_seam_stays(three):
    mixed = deciding.join([three["sky"].pk, three["farm"].pk])
    mixed.parts.all().delete()
    deciding.split(mixed.pk)
    run_jobs()
    assert [(field_of(proposal), proposal.size) for proposal in describing.listed()] == list(SIZES.items())
    ProposedTopic.objects.filter(pk=three["ward"].pk).update(documents=three["ward"].documents[:4])
    job = deciding.split(three["ward"].pk)
    run_jobs()
    assert "cannot be split" in Job.objects.get(pk=job.pk).error
    assert sizes() == [16, 12, 8]


def test_what_was_accepted_or_dropped_is_not_proposed_again_and_a_dropped_one_can_come_back(three):
    deciding.accept([three["sky"].pk])
    deciding.drop([three["farm"].pk])
    arrive({"sky": 4}, first=16)
    assert list(proposed()) == ["ward"]
    deciding.restore([three["farm"].pk])
    assert sizes() == [12, 8]


def test_a_library_with_topics_is_offered_only_what_they_do_not_cover():
    for field in ("sky", "farm"):
        arrive({field: 16}, topics=[field])
    arrive({"sky": 5, "farm": 5, "ward": 10}, first=16)
    assert {field: proposal.size for field, proposal in proposed().items()} == {"ward": 10}


def test_a_stale_or_impossible_request_changes_nothing(three):
    deciding.drop([three["sky"].pk])
    for change in (deciding.accept, deciding.join, deciding.drop):
        with pytest.raises(ChangedMeanwhile):
            change([three["sky"].pk, three["farm"].pk])
    for name, cause in [(" ", "needs a name"), ("x" * 501, "up to 500")]:
        with pytest.raises(LibraryError, match=cause):
            deciding.rename({three["farm"].pk: name})
    with pytest.raises(LibraryError, match="at least two"):
        deciding.join([three["farm"].pk] * 2)
    assert (sizes(), Topic.objects.count()) == ([12, 8], 0)


def test_each_language_has_proposals_of_its_own():
    arrive({"sky": 16, "farm": 12})
    arrive({"sky": 8, "ward": 8}, first=16, language="de")
    arrive({"farm": 4}, first=16, language="fr")
    proposed()
    listed = list(describing.listed())
    assert [(own.language, own.size) for own in listed] == [("de", 8), ("de", 8), ("en", 16), ("en", 12)]
    with pytest.raises(LibraryError, match="one language"):
        deciding.join([listed[0].pk, listed[2].pk])
    with pytest.raises(LibraryError, match="at least 10 documents"):
        grouping.request("fr")


def test_of_very_many_documents_only_some_are_read_and_sizes_are_estimated(monkeypatch):
    monkeypatch.setattr(grouping, "MOST_READ", 24)
    arrive({"sky": 24, "farm": 24})
    found = proposed().values()
    assert sum(len(proposal.documents) for proposal in found) == 24
    assert [proposal.size for proposal in found] == [2 * len(proposal.documents) for proposal in found]


def test_a_library_without_topics_gets_proposals_unasked_until_a_person_works_on_them():
    arrive({"sky": 16, "farm": 12})
    assert grouping.request_what_is_due() == []  # more may be on their way
    assert (unasked(), unasked()) == (["en"], [])
    run_jobs()
    assert (sizes(), unasked()) == ([16, 12], [])
    arrive({"ward": 8})
    assert unasked() == ["en"]
    deciding.rename({describing.listed()[0].pk: "Mine"})
    run_jobs()
    assert (sizes(), describing.listed()[0].name, unasked()) == ([16, 12], "Mine", [])


@pytest.mark.parametrize("why", ["topics", "cancelled"])
def test_nothing_is_proposed_unasked_where_there_are_topics_or_after_a_cancelling(why):
    arrive()
    if why == "topics":
        save_topic(Topic(name="Mine"))
    else:
        jobs.cancel(*grouping.request())
    assert unasked() == []


def test_a_typical_file_without_a_title_is_shown_by_its_first_words(three):
    Document.objects.update(filename="scan0001.txt")
    Document.objects.filter(pk=three["sky"].documents[0]).update(title="Titled")
    first, second, *_others = map(str, describing.described(describing.listed())[0].typical)
    assert (first, second.split()[0]) == ("Titled", "Report")


def test_the_bin_hides_a_typical_document_and_a_purge_leaves_none_of_its_words(three):
    deciding.accept([three["ward"].pk])
    gone = Document.objects.filter(pk__in=[three["sky"].documents[0], three["ward"].documents[0]])
    bin.trash(gone)
    assert [document.pk for document in describing.described(describing.listed())[0].typical] == three["sky"].documents[
        1:6
    ]
    bin.purge(gone)
    assert [own.keywords for own in ProposedTopic.objects.order_by("-size")] == [three["farm"].keywords, []]
    grouping.drop_what_is_outdated()
    assert sizes() == [12]
    bin.trash(Document.objects.all())
    grouping.drop_what_is_outdated()
    assert sizes() == []


def test_a_document_that_is_purged_while_groups_are_found_leaves_no_proposal(monkeypatch):
    def find_and_purge(*arguments, find=grouping.find):
        found = find(*arguments)
        gone = Document.objects.filter(pk=found.proposals[0].documents[0])
        bin.trash(gone)
        bin.purge(gone)
        return found

    arrive()
    monkeypatch.setattr(grouping, "find", find_and_purge)
    assert set(proposed()) == {"farm", "ward"}


def test_a_further_scheme_has_its_own_proposals_which_go_with_it():
    scheme = create_scheme("kinds")
    arrive(topics=["Reports"])
    found = proposed(scheme.pk)
    [accepted] = deciding.accept([found["ward"].pk])
    assert (accepted.topic.scheme, sizes()) == (scheme, [])
    assert [own.pk for own in Selection("review", [scheme]).hand_out("seat", 1)] == found["ward"].documents[:1]
    remove(scheme)
    assert (ProposedTopic.objects.count(), TypicalDocument.objects.count()) == (0, 0)
