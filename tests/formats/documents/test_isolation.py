"""A stand-in for Tesseract plays the parser that hangs, crashes or is slow."""

import multiprocessing
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from PIL import Image

from library.formats.documents import TakesLong, extract, isolation
from library.formats.record import FormatError
from tests.formats.documents import files

PICTURE = Image.linear_gradient("L")
SCAN = files.saved(PICTURE, "PNG")
ONE_WORD = r"printf 'header\n5\t1\t1\t1\t1\t1\t0\t0\t9\t9\t96\tword\n'"


@pytest.fixture
def tesseract(tmp_path, monkeypatch):
    def install(script):
        program = tmp_path / "tesseract"
        program.write_text(f'#!/bin/sh\n[ "$1" = --list-langs ] && echo tur vie eng && exit\n{script}\n')
        program.chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    return install


def eventually(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.05)
    return False


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def test_a_file_that_hangs_costs_only_itself(read, tesseract, monkeypatch, tmp_path):
    tesseract(f"echo $$ > {tmp_path}/pid; exec sleep 600")
    monkeypatch.setenv("CLASSMARK_MAX_PARSER_SECONDS", "3")
    with pytest.raises(FormatError, match="CLASSMARK_MAX_PARSER_SECONDS"):
        read(SCAN)
    assert eventually(lambda: has_ended(int((tmp_path / "pid").read_text())))
    assert read("next").text == "next"


def test_a_file_that_crashes_its_parser_costs_only_itself(read, tesseract):
    tesseract("kill -s SEGV $PPID")
    with pytest.raises(FormatError, match="crashed"):
        read(SCAN)
    assert read("next").text == "next"


def test_a_parser_that_is_killed_from_outside_costs_no_file(read, tesseract, tmp_path):
    tesseract(f"mkdir {tmp_path}/once 2>/dev/null && kill -s KILL $PPID; {ONE_WORD}")
    assert read(SCAN).text == "word"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit on memory")
def test_a_file_that_needs_too_much_memory_costs_only_itself(read, monkeypatch):
    monkeypatch.setenv("CLASSMARK_MAX_PARSER_MEMORY", "100MB")
    with pytest.raises(FormatError, match="CLASSMARK_MAX_PARSER_MEMORY"):
        read(b"ab\n" * 4_000_000)
    assert read("next").text == "next"


@pytest.mark.slow
def test_a_long_scan_outlasts_the_time_limit(read, tesseract, monkeypatch):
    tesseract(f"sleep 0.5; {ONE_WORD}")
    monkeypatch.setenv("CLASSMARK_MAX_PARSER_SECONDS", "4")
    assert read(files.pdf([PICTURE] * 9)).text.split() == ["word"] * 9


def test_a_caller_in_a_hurry_does_not_wait_for_a_parser_that_hangs(read, tesseract):
    tesseract("exec sleep 600")
    with pytest.raises(TakesLong):
        read(SCAN, patience=0.3)
    assert read("next").text == "next"


def test_one_child_serves_many_files_and_knows_no_secret(read, tesseract, monkeypatch, tmp_path):
    tesseract(f'echo "$PPID$DATABASE_URL$CLASSMARK_OIDC_CLIENT_SECRET" >> {tmp_path}/parents; {ONE_WORD}')
    monkeypatch.setenv("DATABASE_URL", "secret")
    monkeypatch.setenv("CLASSMARK_OIDC_CLIENT_SECRET", "secret")
    for _ in range(3):
        read(SCAN)
    (parent,) = set((tmp_path / "parents").read_text().split())
    assert int(parent) != os.getpid()

    psutil.Process(int(parent)).kill()  # an idle child's death is not held against the next file
    assert eventually(lambda: has_ended(int(parent)))
    assert read("next").text == "next"


def test_the_child_and_its_tesseract_die_with_a_killed_parent(tesseract, tmp_path):
    tesseract(f"echo $$ $PPID > {tmp_path}/new; mv {tmp_path}/new {tmp_path}/pids; exec sleep 600")
    (tmp_path / "scan").write_bytes(SCAN)
    script = f"import pathlib, library.formats.documents as d; d.extract(pathlib.Path('{tmp_path}/scan'), '')"
    with subprocess.Popen([sys.executable, "-c", script], cwd=Path(__file__).parents[3]) as parent:
        started = eventually((tmp_path / "pids").exists)
        parent.kill()
    assert started
    assert eventually(lambda: all(has_ended(int(pid)) for pid in (tmp_path / "pids").read_text().split()))


def test_modules_in_the_working_directory_are_not_imported(read, monkeypatch, tmp_path):
    (tmp_path / "library").mkdir()
    for name in ("library/__init__.py", "json.py"):
        (tmp_path / name).write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    isolation.stop_idle_parsers()
    assert read("words").text == "words"


def test_threads_and_forked_daemons_each_get_their_own_answers(tmp_path):
    def reads_rightly(number):
        (tmp_path / str(number)).write_text(f"text {number}")
        return extract(tmp_path / str(number), "").text == f"text {number}"

    assert reads_rightly(0)
    daemon = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(not all(map(reads_rightly, range(100, 200)))), daemon=True
    )
    daemon.start()
    with ThreadPoolExecutor(2) as threads:
        assert all(threads.map(reads_rightly, range(100)))
    daemon.join()
    assert daemon.exitcode == 0


def test_a_missing_original_is_not_called_damaged(tmp_path):
    with pytest.raises(FileNotFoundError):
        extract(tmp_path / "gone", "gone.pdf")
