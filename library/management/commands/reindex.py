from typing import Any

from library.management.base import LibraryCommand
from library.services.search import search_index


class Command(LibraryCommand):
    help = "Make the search index again from the documents. Search goes on working meanwhile."

    def handle(self, *args: Any, **options: Any) -> None:
        count = search_index.rebuild(self.show_progress)
        self.end_progress()
        self.stdout.write(f"Documents indexed: {count:,}.")
