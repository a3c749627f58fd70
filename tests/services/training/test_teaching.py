"""The encoder in a library: installing it, what it teaches, and doing without it."""

import io
import json
from collections import Counter

import pytest
from django.core.files.base import ContentFile
from django.core.management import CommandError, call_command

from classifier.encoder.runtime import Encoder
from classifier.methods import MANY_TOPICS
from library.machine.broker import Queue
from library.machine.storage import store
from library.models import Document, InstalledEncoder, Job, Label, TextVector, Topic, TrainedModel
from library.services.backups import source
from library.services.backups.archive import Manifest
from library.services.base import jobs
from library.services.documents import bin, labels
from library.services.files import stored_files, verification
from library.services.promise import preferences
from library.services.topics.topic_tree import current_tree
from library.services.trained import encoders, teachable
from tests.encoders import demo_model, demo_topic
from tests.samples import demo_records, familiar_texts, file_everything, retrain_automatically, take, train

pytestmark = pytest.mark.django_db
PAGE = "/admin/settings/encoder/"
ADVICE = "Better suggestions from few labels"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return demo_model(tmp_path_factory.mktemp("encoder") / "tiny")


@pytest.fixture
def encoded(monkeypatch):
    """Every text that is encoded from now on."""
    texts, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, some: texts.extend(some) or encode(self, some))
    return texts


def command(*arguments):
    call_command("install_encoder", *map(str, arguments), "--json", stdout=(out := io.StringIO()))
    return json.loads(out.getvalue())


def english_labels_and_turkish_arrivals(turkish=slice(None)):
    preferences.change(target_precision=0.8)
    take(*demo_records("en"), *[{**record, "topics": []} for record in demo_records("tr")[turkish]])
    file_everything()


def true_topics():
    return {record["title"]: current_tree().get(demo_topic(record)) for record in demo_records("tr")}


def test_english_labels_give_turkish_suggestions_but_no_labels_and_no_filings(model, admin_client):
    english_labels_and_turkish_arrivals()
    retrain_automatically()
    turkish = Document.objects.filter(language="tr")
    assert {document.reason for document in turkish} == {"no_model"}
    assert ADVICE in admin_client.get("/admin/").text

    assert command(model)["name"] == "tiny"
    assert [(job.arguments["language"], job.status) for job in retrain_automatically()] == [("tr", "done")]
    assert retrain_automatically() == []
    true = true_topics()
    assert sum(document.suggested == [true[document.title]] for document in turkish.all()) > 0.9 * len(true)
    assert {(document.status, document.reason) for document in turkish.all()} == {("review", "no_evidence")}
    assert not Label.objects.filter(document__language="tr").exists()
    trained = TrainedModel.objects.get(language="tr")
    assert trained.details["teaching"]["languages"] == {"en": len(demo_records("en"))}
    assert ADVICE not in admin_client.get("/admin/").text
    assert "English, through the encoder" in admin_client.get(f"/admin/evaluation/?model={trained.pk}").text
    assert f"?model={trained.pk}" in admin_client.get(PAGE).text


def test_a_text_is_encoded_once_also_when_it_is_confirmed_or_a_training_is_repeated(model, encoded):
    english_labels_and_turkish_arrivals()
    command(model)
    train("tr")
    assert max(Counter(encoded).values()) == 1
    encoded.clear()
    document = Document.objects.filter(language="tr").first()
    labels.confirm(document, [true_topics()[document.title]], None)
    assert train("tr").documents == 1
    assert encoded == []


def test_the_work_is_bounded(model, monkeypatch):
    monkeypatch.setattr(teachable, "MOST_PUPILS", 20)
    monkeypatch.setattr(teachable, "MOST_FOREIGN", 30)
    english_labels_and_turkish_arrivals()
    command(model)
    facts = train("tr").details["teaching"]
    assert (facts["unlabelled"], facts["foreign"]) == (20, 30)
    assert TextVector.objects.exclude(document=None).count() == 50


def test_a_language_that_is_labelled_costs_no_encoding(model):
    english_labels_and_turkish_arrivals()
    command(model)
    assert "teaching" not in train("en").details
    assert not TextVector.objects.exists()


def test_more_labels_in_english_and_more_arrivals_in_turkish_are_learned(model):
    take(*demo_records("en")[::4], *[{**record, "topics": []} for record in demo_records("tr")[:10]])
    file_everything()
    command(model)
    retrain_automatically()
    take(*demo_records("en"))
    file_everything()
    assert {job.arguments["language"] for job in retrain_automatically()} == {"en", "tr"}
    take(*[{**record, "topics": []} for record in demo_records("tr")[10:14]])
    file_everything()
    assert [job.arguments["language"] for job in retrain_automatically()] == ["tr"]


def test_a_purge_takes_the_vector_and_the_model_that_read_the_document(model):
    english_labels_and_turkish_arrivals()
    command(model)
    trained, doomed = train("tr"), Document.objects.filter(language="tr").first().pk
    assert TextVector.objects.filter(document=doomed).exists()
    bin.trash(Document.objects.filter(pk=doomed))
    bin.purge(Document.objects.filter(pk=doomed))
    assert not TextVector.objects.filter(document=doomed).exists()
    assert TrainedModel.objects.get(pk=trained.pk).knows_purged


def test_models_backups_and_checks_do_without_it(model, django_capture_on_commit_callbacks):
    english_labels_and_turkish_arrivals(slice(10, None))
    for topic in Topic.objects.all():  # so that Turkish could have a poorer model without the encoder
        topic.seed_words = {"tr": [topic.name]}
        topic.save()
    command(model)
    train("tr")
    file = InstalledEncoder.objects.get().file
    assert file not in {name for query in stored_files.needed() for name, _sha256 in query}
    with source.opened(manifest := Manifest("", "")) as library, library.moment():
        assert Document._meta.db_table in manifest.columns
        assert not {TextVector._meta.db_table, InstalledEncoder._meta.db_table} & manifest.columns.keys()
    assert verification.run_verification(jobs.Run(jobs.create_here("verify", {})))["faulty"] == 0
    with django_capture_on_commit_callbacks(execute=True):
        assert command("--remove") == {"removed": True}
    assert not store.exists(file)
    assert not TextVector.objects.exists()
    take({**demo_records("tr")[0], "topics": []})
    file_everything()
    assert [job.arguments["language"] for job in retrain_automatically()] == ["en"]
    assert Document.objects.latest("id").suggested


def test_a_damaged_encoder_is_named_and_stops_no_training_that_can_do_without(model):
    english_labels_and_turkish_arrivals()
    command(model)
    store.save(InstalledEncoder.objects.get().file, ContentFile(b"damaged"))
    assert "Install the encoder again" in jobs.run(jobs.create_here("train", {"language": "tr"})).error
    true = true_topics()
    for document in Document.objects.filter(language="tr")[:12]:
        labels.confirm(document, [true[document.title]], None)
    assert train("tr").details["teaching"] == {"used": False, "encoder_lost": True}
    command(model)
    assert "encoder_lost" not in train("tr").details["teaching"]


def test_another_encoder_replaces_the_first_unless_it_is_broken(model, tmp_path):
    first = command(model)["sha256"]
    other = demo_model(tmp_path / "other", seed=1)
    second = command(other)["sha256"]
    assert InstalledEncoder.objects.get().sha256 == second != first
    (other / "model.safetensors").write_bytes(b"half")
    with pytest.raises(CommandError, match="cannot be read"):
        command(other)
    assert encoders.load(InstalledEncoder.objects.get(pk=second)).encode(["a"]).shape == (1, 32)


def test_without_the_extra_the_command_and_the_page_say_how_to_get_it(admin_client, monkeypatch):
    monkeypatch.setattr("classifier.encoder.find_spec", lambda name: None)
    with pytest.raises(CommandError, match=r"pip install .*\[multilingual\]"):
        command()
    page = admin_client.get(PAGE).text
    assert ".[multilingual]" in page
    assert 'value="download"' not in page


def test_the_page_downloads_only_when_asked_and_only_once(admin_client):
    admin_client.get(PAGE)
    for mistake in ("", "/no/such/folder", "~nobody-at-all"):
        assert 'role="alert"' in admin_client.post(PAGE, {"folder": mistake}).text
    assert not Job.objects.exists()
    for _click in range(2):
        admin_client.post(PAGE, {"action": "download"})
    assert list(Job.objects.values_list("kind", "arguments")) == [("install_encoder", {})]


def test_the_page_installs_from_a_folder_and_removes(admin_client, model):
    admin_client.post(PAGE, {"folder": f" {model} "})
    assert jobs.run_next_job(Queue.TRAINING)
    assert "The encoder is installed" in admin_client.get(PAGE).text
    assert "No encoder is installed" in admin_client.post(PAGE, {"action": "remove"}, follow=True).text


def test_a_library_with_enough_labels_gets_no_advice(admin_client):
    take(*demo_records("en")[::8], *[{"text": text, "language": "en"} for text in familiar_texts(60)])
    file_everything()
    assert ADVICE in admin_client.get("/admin/").text
    take(*demo_records("en"))
    file_everything()
    assert ADVICE not in admin_client.get("/admin/").text


@pytest.mark.parametrize("obstacle", ["method", "topics"])
def test_no_advice_is_given_where_an_encoder_would_not_be_tried(admin_client, obstacle):
    take(*demo_records("en")[::8], *[{"text": text, "language": "en"} for text in familiar_texts(60)])
    file_everything()
    trained = train("en")
    assert ADVICE in admin_client.get("/admin/").text
    if obstacle == "method":
        TrainedModel.objects.filter(pk=trained.pk).update(method="keywords")
    else:
        for number in range(MANY_TOPICS):
            Topic.objects.create(name=f"Topic {number}", key=f"topic {number}")
    assert ADVICE not in admin_client.get("/admin/").text
