from typing import Any

from django.core.management import CommandError, CommandParser

from classifier.languages import language_code
from classifier.methods import METHODS
from library.api.comparisons import FullComparisonSerializer
from library.management.base import LibraryCommand
from library.management.methods import add_option_arguments, method_options
from library.models import ComparisonResult, Job, JobStatus, Kind, TrainedModel
from library.services.documents.scheme_kind import kind_of
from library.services.promise.promise_text import describe_weakness
from library.services.topics.schemes import scheme_named
from library.services.trained import figures
from library.services.training import comparisons


class Command(LibraryCommand):
    help = "Compare methods on the library's own labels, on the same folds."

    def add_arguments(self, parser: CommandParser) -> None:
        several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": [], "metavar": "NAME"}
        parser.add_argument("--language", default="", help="needed if several languages have labels")
        usual = " ".join(comparisons.DEFAULT_METHODS)
        parser.add_argument("--method", "--methods", choices=list(METHODS), help=f"default: {usual}", **several)
        parser.add_argument(
            "--preprocessing", dest="preprocessings", help="each doc2vec method runs with each of these", **several
        )
        add_option_arguments(parser)
        parser.add_argument("--folds", type=int, default=comparisons.DEFAULT_FOLDS, help="default: %(default)s")
        parser.add_argument(
            "--activate", type=int, metavar="RESULT", help="compare nothing; make this result the active model"
        )
        self.add_scheme_argument(parser)
        self.add_json_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["activate"] is not None:
            self._activate(options["activate"], options["scheme"], options["json"])
            return
        comparison = comparisons.start(
            language_code(options["language"]),
            options["method"],
            options["preprocessings"],
            method_options(options),
            folds=options["folds"],
            here=True,
            scheme_id=scheme_named(options["scheme"]).pk,
        )
        assert comparison.job
        job = self.run_job(comparison.job)
        comparison.refresh_from_db()
        results = list(comparison.results.all())
        if options["json"]:
            self.print_json(FullComparisonSerializer(comparison).data)
        else:
            self._print_table([result for result in results if result.evaluation], kind_of(comparison.scheme))
        failures = [f"{result}: {result.error}" for result in results if result.error]
        if failures or job.status != JobStatus.DONE:
            raise CommandError("\n".join(failures) or job.error or job.status)

    def _print_table(self, results: list[ComparisonResult], kind: Kind) -> None:
        first, *others = figures.measures(kind, *(result.evaluation for result in results))
        others = others if kind == Kind.SUBJECTS else others[:1]
        titles = [str(first.title), "95% interval", *(str(measure.title) for measure in others)]
        rows = [["Result", "Method", *titles, "Auto-archived", "Training", "Documents/s"]]
        for result in results:
            scores = result.evaluation
            rows.append(
                [
                    *(str(result.pk), str(result), f"{scores[first.name]:.1%}"),
                    "{:.1%} to {:.1%}".format(*scores[first.interval]),
                    *(f"{scores[measure.name]:.1%}" for measure in others),
                    f"{result.policy['coverage']:.0%}",
                    *(f"{result.training_seconds:.1f} s", f"{result.documents_a_second:,.0f}"),
                ]
            )
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        if results:
            for row in rows:
                self.stdout.write("  ".join(map(str.ljust, row, widths)).rstrip())
            self.stdout.write("To file with one of them: classmark compare --activate RESULT")

    def _activate(self, number: int, slug: str | None, as_json: bool) -> None:
        result = ComparisonResult.objects.filter(pk=number).first()
        if result is None:
            raise CommandError(f"There is no result {number}.")
        if slug and scheme_named(slug) != (own := result.comparison.scheme):
            raise CommandError(f"Result {number} is of the scheme {own.slug}, not {slug}.")
        trained = comparisons.activate(result, here=True)
        if isinstance(trained, Job):
            job = self.run_job(trained)
            if job.status != JobStatus.DONE:
                raise CommandError(job.error or job.status)
        number = trained.result["model"] if isinstance(trained, Job) else trained.pk
        if warning := describe_weakness(TrainedModel.objects.get(pk=number)):
            self.stderr.write(warning)
        if as_json:
            self.print_json({"model": number, "scheme": result.comparison.scheme.slug})
        else:
            self.stdout.write(f"{result} is active.")
