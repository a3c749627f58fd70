from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from library.formats.record import LeftOut, Record
from library.formats.records import WRITERS, format_of
from library.management.base import LibraryCommand
from library.management.filters import add_filter_arguments, filtered
from library.services.search import export


class Command(LibraryCommand):
    help = "Write the catalogue, or a filtered part of it, to a file. The file's ending picks the format."

    def add_arguments(self, parser: CommandParser) -> None:
        endings = ", ".join(dict.fromkeys(writer.ending for writer in WRITERS.values()))
        parser.add_argument("file", type=Path, metavar="FILE", help=f"ending in one of: {endings}")
        parser.add_argument("--format", choices=list(WRITERS), help="default: by the ending")
        add_filter_arguments(parser)
        self.add_json_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        key = options["format"] or format_of(path.name)
        documents = filtered(options)
        total, count = documents.count(), 0

        def counted() -> Iterator[Record]:
            nonlocal count
            for count, record in enumerate(export.records_of(documents), 1):
                if count % 500 == 0:
                    self.show_progress(count / max(total, count), f"{count:,} of {total:,} documents")
                yield record

        left_out: list[LeftOut] = []

        def pieces() -> Iterator[bytes]:
            try:
                yield from WRITERS[key].write(counted())
            except LeftOut as notice:
                left_out.append(notice)

        self.write_file(path, pieces())
        count -= sum(notice.count for notice in left_out)
        self.end_progress()
        if options["json"]:
            self.print_json({"exported": count, "format": key})
        elif path.is_file() and path.parent != Path("/dev"):  # else the export itself may be on standard output
            self.stdout.write(f"{count:,} documents written to {path}.")
        if left_out:
            raise CommandError(str(left_out[0]))
