from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from library.management.base import LibraryCommand
from library.services.backups.making import back_up


class Command(LibraryCommand):
    help = "Write the whole library to one file. It may be in use meanwhile."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a ZIP file, whatever its name")
        self.add_json_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        made = back_up(options["file"], self.show_progress)
        self.end_progress()
        if options["json"]:
            self.print_json({"file": made.path, "size": made.size, "documents": made.documents, "faulty": made.faulty})
        else:
            self.stdout.write(f"Wrote {made.path}: {made.documents:,} documents, {made.size / 1e6:,.1f} MB.")
        if made.faulty:
            raise CommandError(
                f"The backup can be restored, but {made.faulty:,} of the library's files were already missing or "
                "damaged. Keep your earlier backups. `classmark verify` names the files."
            )
