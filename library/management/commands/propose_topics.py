from typing import Any

from django.core.management import CommandParser

from classifier.languages import language_code
from library.management.base import LibraryCommand
from library.models import Document
from library.services.proposals import describing, grouping
from library.services.topics.schemes import scheme_named


class Command(LibraryCommand):
    help = "Find the groups among the documents that wait without a topic, and print them. Nothing is stored."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--language", default="", help="only this language, such as tr")
        self.add_scheme_argument(parser)
        self.add_json_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        scheme = scheme_named(options["scheme"])
        if not (languages := grouping.languages_to_group(language_code(options["language"]), scheme.pk)):
            self.stderr.write(grouping.too_few())
        proposals = [
            proposal
            for language in languages
            for proposal in grouping.find(language, self.show_progress, scheme.pk).proposals
        ]
        rows = describing.describe(proposals, [proposal.documents for proposal in proposals])
        if options["json"]:
            self.print_json([_as_json(row) for row in rows])
            return
        self.end_progress()
        for row in rows:
            proposal = row.proposal
            self.stdout.write(f"{proposal.name} ({proposal.language}, {proposal.size:,} documents)")
            self.stdout.write(f"  Keywords: {', '.join(proposal.keywords)}")
            for document in row.typical:
                self.stdout.write(f"  - {document}")
        if languages and not rows:
            self.stdout.write("The waiting documents form no group that needs a new topic.")


def _as_json(row: describing.Described) -> dict[str, Any]:
    proposal = row.proposal
    owners_ids = dict(Document.objects.filter(pk__in_array=proposal.documents).values_list("pk", "external_id"))
    return {
        **{name: getattr(proposal, name) for name in ("name", "language", "keywords", "size", "documents")},
        "external_ids": [owners_ids[key] for key in proposal.documents if owners_ids.get(key) is not None],
        "typical": [{"id": document.pk, "title": str(document)} for document in row.typical],
        "close_to": [other.name for other, _closeness in row.close],
    }
