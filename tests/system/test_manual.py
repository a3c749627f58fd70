"""The manual's links lead somewhere, what it names exists, and its first session with the API works."""

import importlib.util
import json
import re
import shlex
import subprocess
import sys

import pytest
from django.core.management import get_commands, load_command_class

from tests.service import CHECKOUT, Service, wait_for

PAGES = [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *sorted(CHECKOUT.glob("docs/*.md"))]
UNFINISHED = """
    SELECT 1 FROM library_work WHERE stage = 'filing'
    UNION ALL SELECT 1 FROM library_job WHERE status IN ('pending', 'running')
"""


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_every_command_in_an_example_takes_its_arguments():
    examples = re.findall(r"^(?:\w+=\S+ )?classmark (.*)", "".join(page.read_text() for page in PAGES), re.MULTILINE)
    assert examples
    for example in examples:
        name, *arguments = shlex.split(example, comments=True)
        load_command_class(get_commands()[name], name).create_parser("classmark", name).parse_args(arguments)


def test_every_benchmark_that_is_named_exists():
    names = set(re.findall(r"`(benchmarks\.[a-z_]+)", (CHECKOUT / "docs/measurements.md").read_text()))
    assert names
    assert [name for name in names if not importlib.util.find_spec(name)] == []


@pytest.mark.slow
def test_the_first_session_with_the_api_works_as_it_is_written(tmp_path):
    setting_up, *blocks = re.findall(r"```sh\n(.*?)```", (CHECKOUT / "docs/api.md").read_text(), re.DOTALL)
    for name in ("README.md", "library"):
        (tmp_path / name).symlink_to(CHECKOUT / name)

    with Service() as service:

        def run(script):
            program = shlex.join([sys.executable, str(CHECKOUT / "manage.py")])
            functions = f'classmark() {{ {program} "$@"; }}; curl() {{ command curl -sS --fail-with-body "$@"; }}'
            command = ["bash", "-ec", f"{functions}\n{script}"]
            done = subprocess.run(command, cwd=tmp_path, env=service.env, capture_output=True, text=True)
            assert done.returncode == 0, script + done.stdout + done.stderr
            return done.stdout

        variables = run(setting_up.replace("http://127.0.0.1:8000", service.url) + "declare -p API AUTH JSON")
        replies = []
        for line in "".join(blocks).splitlines():
            replies.append(json.loads(run(variables + line) or "null"))
            wait_for(lambda: not service.sql(UNFINISHED), "the library to do what was asked")

    _, imported, _, _, evaluations, added, _, _, corrected, found, _, [suggestion] = replies
    assert (imported["status"], imported["failed"]) == ("done", 0)
    assert evaluations["results"][0]["language"] == "en"
    assert (corrected["id"], corrected["status"], corrected["topics"]) == (added["id"], "archived", ["Astronomy"])
    assert found["results"][0]["id"] == added["id"]
    assert "A comet passed" in (tmp_path / "archived.csv").read_text()
    assert suggestion["topics"] == ["Agriculture"]
