from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from library.management.base import LibraryCommand
from library.services.backups import archive, restoring


class Command(LibraryCommand):
    help = "Rebuild a library from a backup. The library must be empty; an interrupted restore can be run again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a backup, or a snapshot in its folder of backups")
        parser.add_argument(
            "--skip-damaged", action="store_true", help="go on without the originals and models that are damaged in it"
        )
        parser.add_argument("--dry-run", action="store_true", help="only check that the backup is whole")
        self.add_json_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        path, skip_damaged = options["file"], options["skip_damaged"]
        if options["dry_run"]:
            with archive.reading(path) as backup:
                restoring.check(backup, self.show_progress, skip_damaged=skip_damaged)
            manifest, done = backup.manifest, "It can restore" if skip_damaged else "The backup is whole. It holds"
        else:
            manifest, done = restoring.restore(path, self.show_progress, skip_damaged=skip_damaged), "Restored"
        self.end_progress()
        documents, files, faulty = manifest.documents, len(manifest.files), len(manifest.faulty)
        if options["json"]:
            self.print_json({"made": manifest.created_at, "documents": documents, "files": files, "faulty": faulty})
        else:
            made = f"{manifest.created_at[:16].replace('T', ' ')} UTC"
            self.stdout.write(f"{done} {documents:,} documents and {files:,} files, as they were at {made}.")
        if faulty:
            raise CommandError(
                f"The backup has no good copy of {faulty:,} files. "
                "In the restored library, `classmark verify` names them."
            )
