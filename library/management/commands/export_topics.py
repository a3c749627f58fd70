from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from library.formats.vocabularies import format_of
from library.management.base import LibraryCommand
from library.services.topics.schemes import scheme_named
from library.services.topics.vocabularies import export_topics


class Command(LibraryCommand):
    help = "Write the topics as a SKOS vocabulary."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="ending in .ttl for Turtle, or .rdf for RDF/XML")
        parser.add_argument("--scheme", metavar="SLUG", help="the scheme to write; by default the main one")

    def handle(self, *args: Any, **options: Any) -> None:
        path: Path = options["file"]
        self.write_file(path, [export_topics(format_of(path.name), scheme_named(options["scheme"]).pk)])
        self.stdout.write(f"The topics are in {path}.")
