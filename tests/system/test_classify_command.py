"""The `classify` command on a collection so long that several processes share it."""

import json
import signal

import psutil
import pytest

from library.machine.cores import usual_processes
from library.management.commands.classify import BATCH_ROWS
from tests.samples import demo_records
from tests.service import Service, wait_for


@pytest.fixture(scope="module")
def library():
    service = Service()
    try:
        service.home.parent.joinpath("known.jsonl").write_text("\n".join(map(json.dumps, demo_records())))
        service.run("import_documents", service.home.parent / "known.jsonl")
        service.run("train")
        yield service
    finally:
        service.close()


def collection(path, count):
    known = demo_records()
    lines = [json.dumps({**known[number % len(known)], "id": str(number), "topics": []}) for number in range(count)]
    path.write_text("\n".join([*lines, "{broken"]))
    return path


def test_every_record_gets_the_answer_of_a_short_collection_and_they_come_in_order(library, tmp_path):
    def answers(count):
        done = library.run("classify", collection(tmp_path / "a.jsonl", count), "--json", check=False)
        assert done.returncode == 1
        assert f"a.jsonl, row {count + 1}: " in done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()[:-1]]

    short, count = answers(len(demo_records())), 4 * BATCH_ROWS + 7
    assert short[0]["topics"] == demo_records()[0]["topics"]
    assert answers(count) == [{**short[number % len(short)], "id": str(number)} for number in range(count)]


@pytest.mark.skipif(usual_processes() == 1, reason="this machine has one core")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_command(library, tmp_path, ending):
    with library.running("classify", collection(tmp_path / "a.jsonl", 6 * BATCH_ROWS)) as command:
        for _ in range(BATCH_ROWS + 1):  # the rest stays unread, so the command cannot finish
            command.stdout.readline()
        own = psutil.Process(command.pid)
        helpers = [child for child in own.children() if child.cmdline() == own.cmdline()]
        assert len(helpers) == usual_processes()
        command.send_signal(ending)
        assert "Traceback" not in command.communicate()[1]
        wait_for(lambda: all(map(has_ended, helpers)), "its processes to end")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
