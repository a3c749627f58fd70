import io
import json
import os

import pytest
from django.core.management import CommandError, call_command

from library.models import Document
from tests.importing import lines, numbered

pytestmark = pytest.mark.django_db


def run(*arguments):
    """What the command printed as JSON, and whether it ended well."""
    printed, ended_well = io.StringIO(), True
    try:
        call_command(*map(str, arguments), "--json", stdout=printed)
    except CommandError:
        ended_well = False
    return json.loads(printed.getvalue() or "null"), ended_well


def test_the_command_files_what_it_imports_without_any_worker(tmp_path):
    (tmp_path / "list.csv").write_text("file,topic\na.txt,Art\n")
    (tmp_path / "a.txt").write_text("Named by the list.")
    (tmp_path / "b.jsonl").write_bytes(lines(*numbered(2)))
    result, ended_well = run("import_documents", tmp_path / "list.csv", tmp_path / "b.jsonl")
    assert (result["created"], result["errors"], ended_well) == (3, [], True)
    assert sorted(Document.objects.values_list("status", flat=True)) == ["archived", "review", "review"]


def test_a_failure_is_named_and_sets_the_exit_status(tmp_path):
    (tmp_path / "a.jsonl").write_bytes(lines(*numbered(1), {}))
    result, ended_well = run(
        "import_documents", tmp_path / "a.jsonl", tmp_path / "gone", "--report", tmp_path / "r.csv"
    )
    assert (result["created"], result["failed"], ended_well) == (1, 2, False)
    assert [(error["file"], error["row"]) for error in result["errors"]] == [("a.jsonl", 2), ("gone", None)]
    assert len((tmp_path / "r.csv").read_text().splitlines()) == 4


def test_a_name_in_a_windows_code_page_survives(tmp_path):
    (tmp_path / os.fsdecode("ışığı.txt".encode("cp1254"))).write_text("Some text.")
    assert run("import_documents", tmp_path)[1]
    assert Document.objects.get().filename == "ışığı.txt"


def test_an_export_is_filtered_and_a_failed_one_spares_the_earlier_file(tmp_path):
    (tmp_path / "a.jsonl").write_bytes(lines(*numbered(2), {"title": "Art", "topics": ["Art"]}))
    run("import_documents", tmp_path / "a.jsonl")
    assert run("export_documents", out := tmp_path / "out.jsonl", "--status", "review")[0]["exported"] == 2
    assert (
        run("export_documents", out, "--status", "lost") == run("export_documents", tmp_path / "a.pdf") == (None, False)
    )
    assert [json.loads(line)["id"] for line in out.read_text().splitlines()] == ["0", "1"]
