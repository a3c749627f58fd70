from typing import Any

from django.core.management import CommandParser

from library.management.commands import import_documents
from library.services.intake.import_options import ATTACH_BY, ImportOptions


class Command(import_documents.Command):
    help = (
        "Attach the files in folders or ZIP files to the records that the library holds, by id or file name. "
        "It is an import that creates no document: run it again safely, or undo it on its page."
    )

    def add_choices(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add(
            "--by",
            choices=ATTACH_BY,
            default="auto",
            help="match only by the id in a file's name, by a file name that a record gives, by the id in a folder's "
            "name, or by the document's number in this library; default: by the first three",
        )
        add("--source", default="", help="match only the records that were imported with this source")
        add("--update", action="store_true", help="replace a record's file that has the same name")

    def choices(self, options: dict[str, Any]) -> ImportOptions:
        return ImportOptions(attach=options["by"], source=options["source"], update=options["update"])
