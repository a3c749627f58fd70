from typing import Any

from django.core.management import CommandError, CommandParser

from library.management.base import LibraryCommand
from library.models import JobStatus, Preferences
from library.services.base import jobs
from library.services.trained import encoders


class Command(LibraryCommand):
    help = "Install a multilingual encoder, so that labels in one language teach the others."

    def add_arguments(self, parser: CommandParser) -> None:
        choice = parser.add_mutually_exclusive_group()
        choice.add_argument(
            "folder", nargs="?", metavar="FOLDER", help="a model's folder; default: download 480 MB from Hugging Face"
        )
        choice.add_argument("--remove", action="store_true", help="remove the encoder instead")
        self.add_json_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["remove"]:
            result = {"removed": encoders.remove()}
            message = "The encoder was removed." if result["removed"] else "No encoder is installed."
        else:
            if options["folder"] == "":  # such as a script's unset variable, which must not start a download
                raise CommandError("The folder's name is empty. Name a folder, or leave it out to download the model.")
            job = self.run_job(jobs.create_here(encoders.KIND, encoders.plan(options["folder"] or "")))
            if job.status != JobStatus.DONE:
                raise CommandError(job.error or "The installation was cancelled.")
            result, message = job.result, f"{job.result['name']} is installed. "
            if Preferences.current().retrain_automatically:
                message += "While the library is served, languages with few labels are trained again by themselves."
            else:
                message += "It is used from the next training on: classmark train"
        if options["json"]:
            self.print_json(result)
        else:
            self.stdout.write(message)
