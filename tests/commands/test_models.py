import json

import pytest
from django.core.management import CommandError, call_command

from library.machine.broker import Queue
from library.models import Job
from library.services.base import jobs
from library.services.training import training_jobs
from tests.samples import add, demo_records, file_everything, take


def write(path, records):
    path.write_text("\n".join(json.dumps(record) for record in records))
    return str(path)


def test_evaluate_scores_a_test_file_with_true_topics_as_rows(tmp_path, capsys):
    records = demo_records()
    one, other = sorted({record["topics"][0] for record in records})[:2]
    known = [record for record in records if record["topics"] == [one]]
    test = [*known[:3], {**known[3], "topics": [other]}]
    call_command(
        "evaluate",
        train=tmp_path / write(tmp_path / "a.jsonl", records),
        test=tmp_path / write(tmp_path / "b.jsonl", test),
        json=True,
    )
    result = json.loads(capsys.readouterr().out)
    labels, matrix = result["confusion"]["labels"], result["confusion"]["matrix"]
    assert (result["accuracy"], matrix[labels.index(other)][labels.index(one)]) == (0.75, 1)


def test_evaluate_cross_validates_every_language_and_names_rows_it_cannot_use(tmp_path, capsys):
    path = write(tmp_path / "a.jsonl", [*demo_records("tr"), *demo_records("vi"), {"text": "No topic."}])
    with pytest.raises(CommandError, match="row 161: It has no topic"):
        call_command("evaluate", path, "--folds", "4", "--json")
    result = json.loads(capsys.readouterr().out)
    assert result["documents"] == 160
    assert result["accuracy"] > 0.7


@pytest.mark.django_db
def test_train_then_classify_a_file_and_a_missing_one(tmp_path, capsys):
    take(*demo_records())
    file_everything()
    call_command("train")
    assert "en v1 (linear) is active: 80 documents" in capsys.readouterr().out
    known = demo_records()[0]
    (tmp_path / "a.txt").write_text(known["text"])
    with pytest.raises(CommandError, match="1 could not be read"):
        call_command("classify", tmp_path / "a.txt", tmp_path / "missing.txt", "--json")
    first, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert (first["id"], first["topics"]) == ("a.txt", known["topics"])
    assert "no such file" in second["error"]


@pytest.mark.django_db
def test_train_without_workers_scores_the_documents_in_review_again():
    take(*demo_records())
    waiting = add(demo_records(labelled=False)[0])
    call_command("train")
    waiting.refresh_from_db()
    assert waiting.model.active


@pytest.mark.django_db
def test_an_interrupted_train_is_not_finished_by_a_worker(monkeypatch):
    def interrupt(*_arguments, **_options):
        raise KeyboardInterrupt

    take(*demo_records())
    file_everything()
    monkeypatch.setattr(training_jobs, "train", interrupt)
    with pytest.raises(KeyboardInterrupt):
        call_command("train")
    monkeypatch.undo()
    Job.objects.update(lease_until=None)
    jobs.run_next_job(Queue.TRAINING)
    assert Job.objects.get().status == "cancelled"


def test_evaluate_counts_strays_in_another_language_as_wrong(tmp_path, capsys):
    strays = list({record["topics"][0]: record for record in demo_records("tr")}.values())[:2]
    call_command("evaluate", write(tmp_path / "a.jsonl", [*demo_records(), *strays]), "--folds", "2", "--json")
    result = json.loads(capsys.readouterr().out)
    assert result["documents"] == 82
    assert result["accuracy"] <= 80 / 82
    with pytest.raises(CommandError, match="too few"):
        call_command("evaluate", write(tmp_path / "b.jsonl", strays))


def test_a_number_of_keywords_means_the_keywords_method(tmp_path, capsys):
    path = write(tmp_path / "a.jsonl", demo_records()[:24])
    call_command("evaluate", path, "--folds", "2", "--keywords", "10", "--json")
    assert json.loads(capsys.readouterr().out)["method"] == "keywords"
