"""What is left of a document, on real processes: after binning for a reader, and after purging on the disk."""

import requests

from tests.samples import demo_records
from tests.service import Service, wait_for

WORD = "zqxjkvbw"


def files_with_the_word(folder):
    return [path for path in folder.rglob("*") if path.is_file() and WORD.encode() in path.read_bytes().lower()]


def test_a_binned_document_is_hidden_at_once_and_a_purged_one_stays_only_where_the_guide_says(folder):
    with Service() as service:
        service.post("imports/", json=demo_records())
        ids = [
            service.post(
                "documents/",
                files={"file": (f"{WORD}-{number}.txt", text.encode())},
                data={"topics": "Astronomy", "language": "en", "title": f"The {WORD} comet"},
            ).json()["id"]
            for number, text in enumerate([f"The {WORD} has a tail, as {WORD} does.", f"A star beside {WORD}."])
        ]
        active = "SELECT documents FROM library_trainedmodel WHERE active"
        wait_for(lambda: service.sql(active) == [(82,)], "a model of all the documents")
        assert service.patch("settings/", json={"retrain_automatically": False}).ok
        job = service.post("comparisons/", json={"methods": ["linear", "keywords"], "folds": 2}).json()["job"]
        wait_for(lambda: service.get(f"jobs/{job}/").json()["status"] == "done", "the comparison")
        stored = service.data_folder / "files"
        assert len(files_with_the_word(stored / "models")) >= 3

        service.sql(
            "INSERT INTO auth_user (username, password, is_superuser, is_staff, is_active, date_joined, "
            "first_name, last_name, email) VALUES ('reader', '!', false, false, true, now(), '', '', '')"
        )
        reader = {"Authorization": f"Token {service.run('create_token', 'reader').stdout.strip()}"}

        def profiles():
            return requests.get(f"{service.url}/api/v1/topics/", headers=reader, timeout=60).text.lower()

        wait_for(lambda: WORD in profiles(), "its keyword to be in a profile")
        for key in ids:
            service.request("DELETE", f"documents/{key}/")
        assert WORD not in profiles()

        assert [service.post(f"documents/{key}/purge/").status_code for key in ids] == [204, 204]
        marked = "SELECT id FROM library_trainedmodel WHERE knows_purged AND file <> ''"
        wait_for(
            lambda: not service.sql(marked) and not service.sql("SELECT size FROM library_original"), "files to go"
        )
        assert service.sql(active) == [(80,)]
        service.run("backup", folder / "after.zip")
        service.stop()
        holders = {path.relative_to(service.data_folder).parts[0] for path in files_with_the_word(service.data_folder)}
        assert holders <= {"postgres", "backups"}

    # The guide's way to be rid of what PostgreSQL's own files keep.
    restored = Service(home=folder / "new")
    try:
        restored.run("restore", folder / "after.zip")
    finally:
        restored.close()
    assert list((folder / "new").glob("postgres/*/pg_wal"))
    assert files_with_the_word(folder / "new") == []
