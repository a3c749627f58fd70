"""The wheel, run away from the checkout."""

import re
import subprocess
import sys
import zipfile

import pytest
import requests

from tests.service import CHECKOUT, Service, wait_for

pytestmark = pytest.mark.slow


@pytest.fixture
def wheel(folder):
    """The unpacked wheel, with its command beside the packages, which puts them first on the path."""
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=CHECKOUT, check=True)
    unpacked = folder / "unpacked"
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(unpacked)
    module, function = re.search(
        r"classmark = (.*):(.*)", next(unpacked.glob("*/entry_points.txt")).read_text()
    ).groups()
    (unpacked / "classmark").write_text(f"import {module}; {module}.{function}()")
    return unpacked


def test_the_demo_runs_from_a_folder_with_clashing_names_and_stays_apart_from_the_real_library(wheel, folder):
    for source in (CHECKOUT / "templates").rglob("*.html"):
        assert (wheel / "library" / source.relative_to(CHECKOUT)).exists()
    for source in (CHECKOUT / "library/locale").rglob("*.po"):
        assert (wheel / source.relative_to(CHECKOUT)).with_suffix(".mo").exists()
    own = folder / "own"
    (own / "library").mkdir(parents=True)
    for name in ("workers.py", "library/__init__.py", "classifier.py", "celeryconfig.py", "numpy.py", "kombu.py"):
        (own / name).write_text("raise SystemExit('somebody else\\'s module was imported')")

    (folder / "incoming").mkdir()
    (folder / "incoming/real.txt").write_text("Meant for the real library.")
    env = {"PYTHONPATH": "", "CLASSMARK_WATCH_FOLDER": str(folder / "incoming"), "CLASSMARK_WATCH_SECONDS": "1"}

    with Service("--demo", program=[sys.executable, wheel / "classmark"], cwd=own, env=env) as demo:
        login = requests.get(f"{demo.url}/admin/")
        files = re.findall(r'(?:href|src)="(/static/[^"]+)"', login.text)
        assert {requests.get(demo.url + file).status_code for file in files} == {200}

        statuses = """
            SELECT DISTINCT language, dewey.filing FROM library_placement dewey
            JOIN library_document document ON document.id = document_id WHERE dewey.model_id IS NOT NULL
        """
        wanted = {(language, filing) for language in ("en", "tr", "vi") for filing in ("automatic", "review")}
        wait_for(lambda: set(demo.sql(statuses)) >= wanted, "archiving and review in every language")
        assert "somebody else" not in demo.output
        assert [entry.name for entry in (folder / "incoming").iterdir()] == ["real.txt"]

        demo.data_folder = demo.home  # commands now get the same CLASSMARK_HOME as `serve --demo` got
        count = ["shell", "-v0", "-c", "print(Document.objects.count())"]
        assert int(demo.run(*count).stdout) > 0
        demo.stop()
        assert int(demo.run(*count).stdout) == 0
