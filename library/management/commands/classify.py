from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from library.formats.records.batches import in_batches
from library.management.base import LibraryCommand, place_of, rows_of
from library.models import Kind
from library.services.documents.scheme_kind import kind_of
from library.services.topics.schemes import scheme_named
from library.services.trained.classifying import MOST_RANKED, branch_named, classify

BATCH_ROWS = 2000
BATCH_CHARACTERS = 8_000_000
BATCH_FILES = 20


class Command(LibraryCommand):
    help = "Suggest topics for files or records, without storing anything."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="documents, collections or folders")
        parser.add_argument("--no-explain", action="store_true", help="leave out the words and similar documents")
        parser.add_argument("--limit", type=int, metavar="N", help="topics to rank (default: 5, and 15 for subjects)")
        parser.add_argument("--branch", metavar="TOPIC", help="suggest only this topic and those below it")
        self.add_scheme_argument(parser)
        self.add_json_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        failed, scheme, limit = 0, scheme_named(options["scheme"]), options["limit"]
        if limit is not None and not 1 <= limit <= MOST_RANKED:
            raise CommandError(f"--limit must be from 1 to {MOST_RANKED:,}.")
        branch, listed = branch_named(options["branch"], scheme), limit or kind_of(scheme) == Kind.SUBJECTS
        for rows in in_batches(rows_of(options["paths"]), BATCH_ROWS, BATCH_FILES, BATCH_CHARACTERS):
            suggestions = classify(rows, scheme, explain=not options["no_explain"], limit=limit, branch=branch)
            for row, suggestion in zip(rows, suggestions, strict=True):
                if "error" in suggestion:
                    failed += 1
                    self.stderr.write(f"{place_of(row.file, row.number)}: {suggestion['error']}")
                if options["json"]:
                    self.print_json(suggestion)
                elif "error" not in suggestion:
                    self.stdout.write(_line(suggestion["id"] or place_of(row.file, row.number), suggestion))
                    for line in _ranking(suggestion) if listed else ():
                        self.stdout.write(line)
        if failed:
            raise CommandError(f"{failed:,} could not be read.")


def _line(name: str, suggestion: dict[str, Any]) -> str:
    scores = {entry["topic"]: f" ({entry['score']:.0%})" for entry in suggestion["ranking"]}
    topics = ", ".join(topic + scores.get(topic, "") for topic in suggestion["topics"]) or "no topic"
    decision = f"review: {suggestion['reason'].replace('_', ' ')}" if suggestion["reason"] else "archive"
    words = ", ".join(entry["word"] for entry in suggestion.get("words", ()))
    similar = [_like(other) for other in suggestion.get("similar", ())[:1]]
    return "\t".join([name, suggestion["language"], topics, decision, words, *similar]).rstrip()


def _ranking(suggestion: dict[str, Any]) -> Iterator[str]:
    """A line for each topic, which begins with a tab."""
    grounds = {own["uri"]: own for own in suggestion.get("grounds", ())}
    for entry in suggestion["ranking"]:
        name = (
            entry["topic"] if entry["notation"] in (None, entry["topic"]) else f"{entry['notation']} {entry['topic']}"
        )
        why = "; ".join(_reasons(grounds[entry["uri"]])) if entry["uri"] in grounds else ""
        yield f"\t{entry['score']:.0%}\t{name}\t{why}".rstrip()


def _reasons(grounds: dict[str, Any]) -> Iterator[str]:
    if grounds["name"]:
        yield f"named: {' '.join(grounds['name'].split())}"
    if grounds["words"]:
        yield f"words: {', '.join(grounds['words'])}"
    yield from map(_like, grounds["similar"][:1])
    if grounds["beside"]:
        yield f"goes with: {grounds['beside']}"


def _like(document: dict[str, Any]) -> str:
    return f"like: {' '.join(document['title'].split())[:80]}"
