"""A ZIP export meets a lost original, on the real server."""

import io
import json
import zipfile

import pytest

from tests.service import Service, wait_for

pytestmark = pytest.mark.slow


def test_a_zip_export_is_whole_and_names_a_lost_original(tmp_path):
    texts = {"first.txt": b"The river floods.", "lost.txt": b"The harvest is late.", "last.txt": b"The road is shut."}
    with Service() as service:
        ids = {
            name: service.post("documents/", files={"file": (name, text)}).json()["id"] for name, text in texts.items()
        }
        wait_for(lambda: not service.sql("SELECT 1 FROM library_work WHERE stage = 'filing'"), "the files to be read")
        [(sha256,)] = service.sql("SELECT original_id FROM library_document WHERE id = %s", [ids["lost.txt"]])
        [original] = service.data_folder.rglob(f"{sha256}*")
        original.unlink()

        command = service.run("export_documents", tmp_path / "out.zip", check=False)
        assert command.returncode == 1
        assert f"“lost.txt” of document {ids['lost.txt']}" in command.stderr
        by_page = service.signed_in().get(f"{service.url}/admin/export/?format=zip&download=1")
        for content in (
            (tmp_path / "out.zip").read_bytes(),
            service.get("export/?format=zip").content,
            by_page.content,
        ):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                catalogue = [json.loads(line) for line in archive.read("catalogue.jsonl").splitlines()]
                assert [archive.read(entry["file"]) for entry in catalogue[::2]] == [
                    texts["first.txt"],
                    texts["last.txt"],
                ]
                assert archive.read(catalogue[1]["text_file"]).decode("utf-8-sig") == "The harvest is late."
                assert "“lost.txt”" in archive.read("CLASSMARK-MISSING-FILES.txt").decode()

        again = json.loads(service.run("import_documents", tmp_path / "out.zip", "--json").stdout)
        assert (again["created"], again["duplicates"], again["failed"]) == (0, 3, 0)
