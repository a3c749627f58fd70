import pytest

from library.models import Document, Job, Topic, TrainingInput
from library.services.base.errors import LibraryError
from library.services.documents import labels
from library.services.promise import model_versions
from library.services.promise.promise_state import standings
from library.services.topics.topic_editing import save_topic
from library.services.topics.topic_tree import current_tree
from library.services.trained import training_material
from library.services.training import training_jobs
from tests.samples import add, demo_records, file_everything, record, retrain_automatically, take, trained_library

pytestmark = pytest.mark.django_db
SEEDS = {"Sky": ["telescope", "galaxy", "planet"], "Kitchen": ["recipe", "oven", "flour"]}
SKY, KITCHEN = "The telescope found a planet in a far galaxy.", "This recipe needs flour and a very hot oven."


def seeded_library():
    for name, words in SEEDS.items():
        save_topic(Topic(name=name, names={"en": name}, seed_words={"en": words}))
    return [add(text=text, language="en") for text in (SKY, KITCHEN)]


def suggested(document):
    document.refresh_from_db()
    return current_tree().names(document.suggested)


def unlabelled(count):
    take(*[record(item["text"] + " Again.", language="en") for item in demo_records()[:count]])
    file_everything()


def test_seed_words_alone_give_first_suggestions_and_no_evidence():
    sky, kitchen = seeded_library()
    assert [job.status for job in retrain_automatically()] == ["done"]
    assert (suggested(sky), suggested(kitchen), sky.status) == (["Sky"], ["Kitchen"], "review")
    assert model_versions.active_model("en").policy["evidence"] == 0
    assert (retrain_automatically(), training_jobs.plan()[0]["language"]) == ([], "en")


def test_typed_seed_words_still_count_after_a_thesaurus_is_imported():
    sky, kitchen = seeded_library()
    Topic.objects.bulk_create(
        Topic(name=f"Concept {n}", key=f"concept {n}", names={"en": f"Concept {n}"}) for n in range(1001)
    )
    save_topic(Topic(name="One more", names={"en": "One more"}))
    assert [job.status for job in retrain_automatically()] == ["done"]
    assert (suggested(sky), suggested(kitchen)) == (["Sky"], ["Kitchen"])


def test_changed_seed_words_are_learned():
    sky, _kitchen = seeded_library()
    retrain_automatically()
    for topic, words in zip(Topic.objects.order_by("id"), reversed(SEEDS.values()), strict=True):
        topic.seed_words = {"en": words}
        save_topic(topic)
    retrain_automatically()
    assert suggested(sky) == ["Kitchen"]


def test_an_earlier_releases_digest_of_the_seed_words_causes_no_training_and_hides_no_later_change():
    trained_library()
    TrainingInput.objects.update(seeds="0" * 64)
    assert retrain_automatically() == []
    topic = Topic.objects.get(name="History")
    topic.seed_words = {"en": ["empire"]}
    save_topic(topic)
    assert len(retrain_automatically()) == 1


def test_a_large_arrival_is_learned_from_while_labels_are_few_and_a_small_one_is_not():
    take(*demo_records()[::8])
    file_everything()
    retrain_automatically()
    unlabelled(60)
    assert len(retrain_automatically()) == 1
    trained = model_versions.active_model("en")
    assert (trained.details["unlabelled"], trained.policy["evidence"]) == (60, 10)
    add(text=SKY, language="en")
    assert retrain_automatically() == []


def test_arrivals_do_not_retrain_a_library_that_has_labels_enough():
    trained_library()
    unlabelled(60)
    assert retrain_automatically() == []


def test_one_topic_makes_no_failed_jobs_and_says_what_is_missing():
    add(text=SKY, topics=["Sky"], language="en")
    waiting = add(text=KITCHEN, language="en")
    assert (retrain_automatically(), Job.objects.filter(kind="train").count()) == ([], 0)
    assert "“Sky” is the only one" in standings()[0].promise
    with pytest.raises(LibraryError, match="at least two topics"):
        training_jobs.plan()
    labels.confirm(waiting, [save_topic(Topic(name="Kitchen")).pk], None)
    assert [job.status for job in retrain_automatically()] == ["done"]


@pytest.mark.parametrize("stated", ["tr", ""])
def test_names_in_one_language_make_no_model_for_another(stated):
    take(*[{**item, "language": stated} for item in demo_records("tr")])
    add(text=SKY, language="en")
    assert [job.arguments["language"] for job in retrain_automatically()] == ["tr"]
    assert Document.objects.get(language="en").reason == "no_model"


def test_a_bare_broader_topic_is_not_suggested():
    science = save_topic(Topic(name="Science"))
    physics = save_topic(Topic(name="Physics", parent=science, alternative_names={"en": ["Mechanics"]}))
    assert training_material.material("en").names == {physics.pk: ["Physics", "Mechanics"]}


def test_the_unlabelled_sample_is_even_and_bounded():
    take(*[record(f"Text {number}.", language="en") for number in range(9)], record(topics=["Sky"], language="en"))
    file_everything()
    assert [text.body for text in training_material.unlabelled_texts("en", 3)] == ["Text 0.", "Text 3.", "Text 6."]
