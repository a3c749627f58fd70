from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
from django.core.management import CommandError, CommandParser

from library.formats.records.batches import in_batches
from library.machine.cores import side_by_side
from library.management.base import LibraryCommand, place_of, rows_of
from library.models import Kind, Scheme
from library.services.documents.scheme_kind import kind_of
from library.services.topics.schemes import scheme_named
from library.services.trained.classifying import MOST_RANKED, Read, branch_named, classify, read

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
        asked = _Asked(
            scheme,
            explain=not options["no_explain"],
            limit=limit,
            branch=branch_named(options["branch"], scheme),
            as_json=options["json"],
            listed=bool(limit) or kind_of(scheme) == Kind.SUBJECTS,
        )
        batches = in_batches(rows_of(options["paths"]), BATCH_ROWS, BATCH_FILES, BATCH_CHARACTERS)
        parts = ([(place_of(row.file, row.number), read(row)) for row in rows] for rows in batches)
        for output, errors in side_by_side(asked.answer, parts):
            failed += len(errors)
            for error in errors:
                self.stderr.write(error)
            self.stdout.write(output, ending="")
        if failed:
            raise CommandError(f"{failed:,} could not be read.")


@dataclass(frozen=True)
class _Asked:
    scheme: Scheme
    explain: bool
    limit: int | None
    branch: int | None
    as_json: bool
    listed: bool  # with a line for each topic

    def answer(self, rows: list[tuple[str, Read]]) -> tuple[str, list[str]]:
        """What to print for some rows, each with its place in a file; and the errors."""
        places, texts = zip(*rows, strict=True)
        suggestions = classify(texts, self.scheme, explain=self.explain, limit=self.limit, branch=self.branch)
        lines, errors = [], []
        for place, suggestion in zip(places, suggestions, strict=True):
            if "error" in suggestion:
                errors.append(f"{place}: {suggestion['error']}")
            if self.as_json:
                lines.append(orjson.dumps(suggestion).decode())
            elif "error" not in suggestion:
                lines.append(_line(suggestion["id"] or place, suggestion))
                lines += _ranking(suggestion) if self.listed else ()
        return "\n".join([*lines, ""]), errors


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
