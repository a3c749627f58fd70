"""Outside programs. They share the parser's process group, and so its time and memory limits."""

import subprocess

from library.formats.documents.reading import MissingProgram
from library.formats.record import FormatError


def run(command: list[str], *, needed_for: str, package: str, given: bytes = b"") -> str:
    """What the program prints."""
    try:
        done = subprocess.run(command, input=given, capture_output=True, check=False)
    except FileNotFoundError:
        raise missing(command[0], needed_for, package) from None
    if done.returncode:
        raise FormatError(
            f"{command[0].title()} could not read the file: it is damaged, or needs too much memory. "
            "Open it, save it again and upload that."
        )
    return done.stdout.decode(errors="replace")


def missing(program: str, needed_for: str, package: str) -> MissingProgram:
    return MissingProgram(
        f"Reading {needed_for} needs {program}, which is not installed. Ask the administrator to "
        f"install it (on Debian or Ubuntu: apt install {package}), then retry."
    )
