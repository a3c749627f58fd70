from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from library.formats.records.batches import in_batches
from library.management.base import LibraryCommand, place_of, rows_of
from library.services.topics.schemes import scheme_named
from library.services.trained.classifying import classify

BATCH_ROWS = 2000
BATCH_CHARACTERS = 8_000_000
BATCH_FILES = 20


class Command(LibraryCommand):
    help = "Suggest topics for files or records, without storing anything."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="documents, collections or folders")
        parser.add_argument("--no-explain", action="store_true", help="leave out the words and similar documents")
        self.add_scheme_argument(parser)
        self.add_json_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        failed, scheme = 0, scheme_named(options["scheme"])
        for rows in in_batches(rows_of(options["paths"]), BATCH_ROWS, BATCH_FILES, BATCH_CHARACTERS):
            for row, suggestion in zip(rows, classify(rows, scheme, explain=not options["no_explain"]), strict=True):
                if "error" in suggestion:
                    failed += 1
                    self.stderr.write(f"{place_of(row.file, row.number)}: {suggestion['error']}")
                if options["json"]:
                    self.print_json(suggestion)
                elif "error" not in suggestion:
                    self.stdout.write(_line(suggestion["id"] or place_of(row.file, row.number), suggestion))
        if failed:
            raise CommandError(f"{failed:,} could not be read.")


def _line(name: str, suggestion: dict[str, Any]) -> str:
    scores = {entry["topic"]: f" ({entry['score']:.0%})" for entry in suggestion["ranking"]}
    topics = ", ".join(topic + scores.get(topic, "") for topic in suggestion["topics"]) or "no topic"
    decision = f"review: {suggestion['reason'].replace('_', ' ')}" if suggestion["reason"] else "archive"
    words = ", ".join(entry["word"] for entry in suggestion.get("words", ()))
    similar = [f"like: {' '.join(other['title'].split())[:80]}" for other in suggestion.get("similar", ())[:1]]
    return "\t".join([name, suggestion["language"], topics, decision, words, *similar]).rstrip()
