"""Filing under the sure subjects, and at a broader class."""

import random

import pytest

from library.models import CheckRound, Document, Job, Kind, LabelSource, SpotCheck, Tightening, Topic
from library.services.documents import editing, labels
from library.services.promise import model_versions, preferences, scheme_editing, spot_checks, tightening
from library.services.promise.promise_state import standings
from library.services.review import review_desk
from library.services.review.review_queue import all_queues
from library.services.topics.topic_editing import save_topic, set_barred
from library.services.topics.topic_tree import current_tree
from library.services.training.training_jobs import confirmed_examples
from tests.samples import file_everything, record, take, topic_names, train

pytestmark = pytest.mark.django_db

WORDS = {
    "Rice": "rice paddy harvest grain seedling husk",
    "Fish": "fish trawler salmon net aquaculture coast",
    "Forests": "forest timber oak logging canopy sawmill",
    "Banks": "bank credit loan interest deposit mortgage",
    "Schools": "school teacher pupil lesson classroom homework",
    "Roads": "road asphalt traffic bridge lorry junction",
}
FILLER = ["report", "study", "year", "people", "region", "survey", "number", "change", "result", "country", "work"]


def text_on(*fields, seed=0):
    chance = random.Random(f"{fields} {seed}")
    words = [word for field in fields for word in chance.choices(WORDS[field].split(), k=14)] + chance.sample(FILLER, 6)
    chance.shuffle(words)
    return " ".join(f"the {word} of" for word in words)


def library_of(labelled, **settings):
    preferences.change(target_precision=0.8, spot_check_share=0)
    take(*(record(text, topics=topics, language="en") for text, topics in labelled))
    file_everything()
    scheme_editing.change(1, **settings)
    return train()


def subjects_library():
    """Two subjects show in each text. A third is given to four in ten of those on rice, by no rule."""
    chance = random.Random(0)
    pairs = [chance.sample(list(WORDS), 2) for _ in range(150)]
    extra = [["Hunger"] if "Rice" in pair and chance.random() < 0.4 else [] for pair in pairs]
    return library_of((text_on(*pair, seed=seed), pair + extra[seed]) for seed, pair in enumerate(pairs))


def classes_library(**settings):
    """Each text shows its field, but not which of that field's three classes it has."""
    fields = list(WORDS)[:3]
    labelled = [(text_on(field, seed=n), [f"{field} > {field} {'ABC'[n % 3]}"]) for field in fields for n in range(45)]
    return library_of(labelled, **settings)


def arrivals(count, *fields):
    take(*(record(text_on(*fields, seed=1000 + seed), language="en") for seed in range(count)))
    file_everything()
    return list(Document.objects.filter(filing="automatic").order_by("id"))


def ids(*names):
    return [current_tree().get(name) for name in names]


def test_the_sure_subjects_are_assigned_and_the_document_is_offered_for_more(admin_user):
    trained = subjects_library()
    trained.policy = trained.planned = {**trained.planned, "threshold": 0.9}
    trained.save()
    document = max(arrivals(8, "Rice", "Fish"), key=lambda one: one.ranking[1][1] - one.ranking[2][1])
    assert current_tree().names(document.suggested)[2:] == ["Hunger"]
    assert (document.status, document.reason) == ("archived", "more_subjects")
    assert (sorted(topic_names(document)), len(document.ranking), len(confirmed_examples("en"))) == (
        ["Fish", "Rice"],
        7,
        150,
    )
    queue = all_queues()["refine"]
    waiting = queue.count()
    receipt = review_desk.decide(queue, document.pk, document.revision, "file", ids("Rice", "Hunger"), admin_user)
    assert (queue.count(), queue.documents().count(), len(confirmed_examples("en"))) == (waiting - 1, waiting - 1, 151)
    review_desk.undo(queue, [receipt], admin_user)
    assert (queue.count(), document in queue.documents()) == (waiting, True)

    set_barred(Topic.objects.get(name="Fish"), True)
    [proposal] = queue.proposals([document], current_tree())
    assert current_tree().names(proposal.topics) == ["Fish", "Rice", "Hunger"]
    assert proposal.ranking[0] == (*ids("Fish"), None)


def test_spot_checks_count_each_subject_and_tighten_by_them():
    subjects_library()
    preferences.change(spot_check_share=1)
    filed = [document for document in arrivals(60, "Banks", "Roads") if len(document.topics) == 2]
    tree, refine = current_tree(), all_queues()["refine"]
    assert tree.names(spot_checks.choices(filed[0], tree)) == sorted([*WORDS, "Hunger"])
    assert (refine.count(), refine.documents().count()) == (0, 0)
    assert not spot_checks.answer(filed[0], ids("Banks", "Schools"), None)
    assert spot_checks.answer(filed[1], ids("Banks", "Roads", "Fish"), None)
    measure = standings()[0].measure
    assert (measure.right, measure.checked, measure.documents) == (3, 4, 2)
    labels.confirm_many({document.pk: ids("Fish") for document in filed[2:14]}, None, source=LabelSource.SPOT_CHECK)
    tightening.watch()
    assert (Tightening.objects.get().checked, "subjects" in standings()[0].tightened) == (28, True)
    editing.file_again(Document.objects.filter(pk=filed[-1].pk))
    file_everything()
    assert Document.objects.get(pk=filed[-1].pk).reason == "tightened"


def test_one_wrong_document_with_many_subjects_is_one_piece_of_evidence():
    of_round = CheckRound(target=0.8)
    assert spot_checks.Measure(of_round, [(0.9, False)] * 12, [1] * 12).verdict == "undecided"
    assert spot_checks.Measure(of_round, [(0.9, False)] * 12, range(12)).verdict == "under"


def test_settings_shows_every_target_from_half_up_for_subjects(admin_client):
    subjects_library()
    page = admin_client.get("/admin/settings/")
    assert [target for target, _cells in page.context["trade"]][:3] == [0.5, 0.6, 0.7]
    assert ("understate precision" in page.text, "subjects each" in page.text) == (True, True)


def test_a_change_of_kind_decides_again_in_a_new_round_and_trains(api):
    subjects_library()
    assert api.patch("/api/v1/schemes/main/", {"kind": Kind.CLASSES}, format="json").json()["kind"] == "classes"
    assert not model_versions.active_model("en").policy["per_subject"]
    assert list(CheckRound.objects.order_by("id").values_list("per_subject", flat=True)) == [True, False]
    assert Job.objects.filter(kind="train", status="pending").count() == 1


def test_a_level_files_what_waited_at_its_broader_class(api):
    classes_library()
    assert arrivals(8, "Fish") == []
    assert api.patch("/api/v1/schemes/main/", {"shallowest_level": 1}, format="json").json()["shallowest_level"] == 1
    file_everything()
    listed = api.get("/api/v1/documents/?reason=broader_class").json()["results"]
    assert (len(listed) > 5, {(row["status"], *row["topics"]) for row in listed}) == (True, {("archived", "Fish")})
    document = Document.objects.get(pk=listed[0]["id"])
    [proposal] = all_queues()["refine"].proposals([document], current_tree())
    assert current_tree().topics[proposal.topics[0]].parent_id == document.topics[0]
    assert ("at a broader class" in standings()[0].promise, Job.objects.filter(status="pending").count()) == (True, 0)


def test_a_spot_check_of_a_broader_class_is_right_if_the_true_class_lies_under_it():
    classes_library(shallowest_level=1)
    preferences.change(spot_check_share=1)
    first, second, *_others = arrivals(8, "Fish")
    assert (SpotCheck.objects.get(document=first).broader, spot_checks.choices(first, current_tree())) == (True, [])
    assert (spot_checks.answer(first, ids("Fish B"), None), spot_checks.answer(second, ids("Rice B"), None)) == (
        True,
        False,
    )
    assert (standings()[0].measure.right, standings()[0].measure.checked) == (1, 2)


def test_the_promise_is_worked_out_again_when_classes_move():
    classes_library(shallowest_level=1)
    for name, parent in (("Fish A", "Rice"), ("Rice A", "Forests"), ("Forests A", "Fish")):
        topic = Topic.objects.get(name=name)
        topic.parent = Topic.objects.get(name=parent)
        save_topic(topic)
    model_versions.follow_hierarchies()
    model_versions.follow_hierarchies()
    assert (model_versions.active_model("en").policy["broader"], arrivals(5, "Fish")) == (None, [])


def test_settings_offers_the_level_only_where_there_is_a_hierarchy(admin_client):
    take(record("One", topics=["Rice"]))
    assert not {"shallowest_level", "chosen_kind"} & set(admin_client.get("/admin/settings/").context["form"].fields)
    take(record("Two", topics=["Rice > Paddy"]))
    admin_client.post("/admin/settings/", {"target_precision": 90, "spot_check_share": 2, "shallowest_level": 2})
    assert admin_client.get("/admin/settings/").context["form"]["shallowest_level"].value() == 2


def test_long_numbers_that_are_used_once_are_learned_as_their_class_and_filed_there():
    numbers = {"Rice": "633", "Fish": "639", "Banks": "332"}
    labelled = [(text_on(field, seed=n), [f"{numbers[field]}.{n % 9 + 1}{n}1"]) for field in numbers for n in range(45)]
    trained = library_of(labelled, shallowest_level=1)
    assert trained.policy["broader"]["coverage"] > 0.9
    assert (trained.figures["accuracy"], trained.policy["threshold"]) == (0, None)
    assert {(*topic_names(one), one.reason) for one in arrivals(6, "Fish")} == {("639", "broader_class")}
