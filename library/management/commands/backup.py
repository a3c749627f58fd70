from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from library.formats.records.values.fields import storable
from library.management.base import LibraryCommand
from library.services.backups import archive, making


class Command(LibraryCommand):
    help = "Write the whole library to one file. It may be in use meanwhile."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a ZIP file, whatever its name")
        parser.add_argument(
            "--from", dest="kept", type=Path, metavar="SNAPSHOT", help="write this scheduled backup instead"
        )
        self.add_json_argument(parser)

    def handle(self, *args: Any, file: Path, kept: Path | None, **options: Any) -> None:
        path = file.resolve()
        if kept:
            making.pack(kept, path, self.show_progress)
        else:
            making.back_up(path, self.show_progress)
        self.end_progress()
        made, size = archive.manifest_of(path), path.stat().st_size
        if options["json"]:
            self.print_json(
                {"file": storable(str(path)), "size": size, "documents": made.documents, "faulty": len(made.faulty)}
            )
        else:
            self.stdout.write(f"Wrote {storable(str(path))}: {made.documents:,} documents, {size / 1e6:,.1f} MB.")
        for name, fault in made.faulty.items():
            self.stderr.write(f"{fault}: {name}", str)
        if made.faulty:
            raise CommandError(
                f"The backup can be restored, but {len(made.faulty):,} of the library's files were missing, damaged "
                "or archived in cold storage. Keep your earlier backups. `classmark verify` says what to do."
            )
