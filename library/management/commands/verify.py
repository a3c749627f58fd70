import sys
from typing import Any

from django.core.management import CommandParser

from library.management.base import LibraryCommand
from library.models import Fault, FaultyFile
from library.services.files import verification


class Command(LibraryCommand):
    help = "Check the checksum of every original and model, and find missing and stray files."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--set-strays-aside", action="store_true", help="first move the files that nothing refers to into strays/"
        )
        self.add_json_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["set_strays_aside"]:
            count, folder = verification.set_strays_aside()
            self.stderr.write(f"Stray files moved to {folder}: {count:,}." if count else "There are no strays.", str)
        files = verification.verify(self.show_progress).files
        self.end_progress()
        findings = list(FaultyFile.objects.order_by("fault", "name"))
        names = {fault: [found.name for found in findings if found.fault == fault] for fault in Fault.values}
        if not names[Fault.ARCHIVED]:  # only a bucket can have any
            del names[Fault.ARCHIVED]
        if options["json"]:
            self.print_json({"files": files, **names})
        else:
            for found in findings:
                owners = "".join(f" (document {item.pk}, {item.filename})" for item in verification.documents_of(found))
                self.stdout.write(f"{found.fault}: {found.name}{owners}. {verification.remedy_for(found)}")
            counts = ", ".join(f"{len(own):,} {fault}" for fault, own in names.items() if own)
            self.stdout.write(f"Checked {files:,} files: {counts or 'all is well'}.")
        if findings:
            sys.exit(1)
