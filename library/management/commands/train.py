from typing import Any

from django.core.management import CommandError, CommandParser

from classifier.languages import language_code
from library.machine.broker import Queue
from library.management.base import LibraryCommand
from library.management.methods import add_method_arguments, method_options
from library.models import JobStatus, Kind, TrainedModel
from library.services.base import deciding_again, health, jobs
from library.services.documents.scheme_kind import kind_of
from library.services.filing import filing_batches
from library.services.promise.promise_text import describe_model, describe_weakness
from library.services.topics.schemes import scheme_named
from library.services.trained.figures import OF_RANKINGS
from library.services.training import training_jobs

_HEADLINES = {
    Kind.CLASSES: ", {accuracy:.1%} right on held-out ones",
    Kind.SUBJECTS: ", nDCG@10 {ndcg_at_10:.1%} and F1@5 {f1_at_5:.1%} on held-out ones",
}


class Command(LibraryCommand):
    help = "Train, evaluate and activate a scheme's model for each language that has something to learn from."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--language", default="", help="only this language, such as tr")
        add_method_arguments(parser, default_is="the active model's, or linear")
        self.add_scheme_argument(parser)
        self.add_json_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        results, failures = [], []
        language, scheme = language_code(options["language"]), scheme_named(options["scheme"])
        for arguments in training_jobs.plan(language, options["method"], method_options(options), scheme.pk):
            job = self.run_job(jobs.create_here("train", arguments))
            if job.status != JobStatus.DONE:
                failures.append(f"{arguments['language']}: {job.error or job.status}")
                continue
            trained = TrainedModel.objects.get(pk=job.result["model"])
            scores = {
                name: trained.figures[name] for name in ("accuracy", "macro_f1", "micro_f1", *OF_RANKINGS, "levels")
            }
            facts = {name: getattr(trained, name) for name in ("id", "language", "version", "method", "documents")}
            results.append(
                {
                    "scheme": scheme.slug,
                    **facts,
                    **scores,
                    "policy": trained.policy,
                    "warning": describe_weakness(trained),
                }
            )
            if warning := results[-1]["warning"]:
                self.stderr.write(f"{trained.language}: {warning}")
            if not options["json"]:
                right = _HEADLINES[kind_of(scheme)].format(**scores) if trained.figures["documents"] else ""
                self.stdout.write(
                    f"{trained} is active: {trained.documents:,} documents{right}. {describe_model(trained)}"
                )
        for code, cause in training_jobs.obstacles(scheme.pk).items() if not language else ():
            if cause:
                self.stderr.write(f"{code} has no new model. {cause}")
        # The documents in review are scored again: by the workers or, without any, here.
        if not health.check().workers[Queue.FILING.value]:
            deciding_again.run_waiting_jobs()
            while filing_batches.file_next_batch():
                pass
        if options["json"]:
            self.print_json({"models": results, "errors": failures})
        if failures:
            raise CommandError("\n".join(failures))
