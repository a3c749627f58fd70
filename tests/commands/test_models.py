import json

import pytest
from django.core.management import CommandError, call_command

from tests.samples import demo_records, file_everything, take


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
