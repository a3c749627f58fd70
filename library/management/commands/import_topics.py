from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from library.management.base import LibraryCommand
from library.services.documents.vocabulary_loading import load_vocabulary


class Command(LibraryCommand):
    help = "Import a vocabulary, or a newer edition of one: SKOS, or Annif's TSV or CSV."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a .ttl, .rdf, .tsv or .csv file; it may be gzipped")
        parser.add_argument("--language", default="", help="the language of the names that state none, such as tr")
        parser.add_argument(
            "--scheme", metavar="SLUG", default="", help="the scheme to load it into, which is made if it is new"
        )
        parser.add_argument("--scheme-name", metavar="NAME", default="", help="what to call a scheme that is made")
        parser.add_argument("--dry-run", action="store_true", help="only say what would change")
        self.add_json_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        path: Path = options["file"]
        try:
            stream = path.open("rb")
        except OSError as error:
            raise CommandError(f"{path} cannot be read: {error.strerror}.") from error
        with stream:
            chosen = {name: options[name] for name in ("language", "dry_run", "scheme", "scheme_name")}
            summary = load_vocabulary(stream, path.name, None, **chosen)
        if options["json"]:
            self.print_json(summary.as_json())
        else:
            self.stdout.write(f"{'Nothing was stored. It would be: ' if options['dry_run'] else 'Topics: '}{summary}")
            for note in (*summary.scheme_notes, *summary.notes):
                self.stdout.write(note)
            for problem in summary.errors:
                self.stderr.write(f"{path.name}, {problem.row}: {problem.cause}")
        if summary.failed:
            raise CommandError(f"{summary.failed:,} of the concepts could not be imported.")
