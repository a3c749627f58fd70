"""Bring the catalogues up to date with the source, and compile them: `python -m library.locale.update`."""

import contextlib
import subprocess
import tempfile
from pathlib import Path

import django
from django.conf import settings
from django.core.management.commands import makemessages

from library.locale import sentences

FOLDER = Path(__file__).parent
CHECKOUT = FOLDER.parents[1]


class Extraction(makemessages.Command):
    # A guess from a similar message is usually wrong, and is easily taken for a translation.
    msgmerge_options = [*makemessages.Command.msgmerge_options, "--no-fuzzy-matching"]


def main() -> None:
    settings.configure(LOCALE_PATHS=[FOLDER])
    django.setup()
    others = [f"--ignore={path.name}/*" for path in CHECKOUT.iterdir() if path.name not in ("library", "templates")]
    options = ["--all", "--extension=py,html,svg", "--no-location", "--no-obsolete", "--no-wrap", "--verbosity=0"]
    # Not in this folder, which makemessages passes over.
    found = tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=FOLDER.parent, suffix=".py")  # noqa: SIM115
    with contextlib.chdir(CHECKOUT), found:
        found.writelines(f"gettext({sentence!r})\n" for sentence in sentences.in_checkout(CHECKOUT))
        found.flush()
        Extraction().run_from_argv(["update", "makemessages", *options, *others])
    for catalogue in sorted(FOLDER.glob("*/LC_MESSAGES/django.po")):
        # Without the time of extraction, a catalogue changes only when its messages do.
        lines = catalogue.read_bytes().splitlines(keepends=True)
        catalogue.write_bytes(b"".join(line for line in lines if not line.startswith(b'"POT-Creation-Date:')))
        compiled = catalogue.with_suffix(".mo")
        subprocess.run(["msgfmt", "--check-format", "--statistics", "--verbose", "-o", compiled, catalogue], check=True)


if __name__ == "__main__":
    main()
