from typing import Any

from django.core.management import CommandError, CommandParser

from library.management.base import LibraryCommand
from library.management.filters import add_filter_arguments, filtered
from library.models import JobStatus
from library.services.base import jobs
from library.services.documents import rereading


class Command(LibraryCommand):
    help = "Read and describe the documents again, or a filtered part of them. What people have set stays."

    def add_arguments(self, parser: CommandParser) -> None:
        add_filter_arguments(parser)
        self.add_json_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        arguments = {**rereading.arguments_for(filtered(options)), "makes_way": False}
        job = self.run_job(jobs.create_here(rereading.KIND, arguments))
        if job.status != JobStatus.DONE:
            raise CommandError(job.error or "It was cancelled. What was read until then is kept.")
        if options["json"]:
            self.print_json(job.result)
            return
        for failure in job.result["failures"]:
            self.stdout.write(f"Document {failure['document']}: {failure['cause']}")
        summary = "{changed:,} read differently, {unchanged:,} the same as before, {failed:,} could not be read."
        self.stdout.write(summary.format(**job.result))
        if job.result["changed"]:
            self.stdout.write("The running service files and indexes those that changed.")
