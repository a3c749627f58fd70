from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from classifier.methods import DEFAULT_METHOD
from library.management.base import LibraryCommand, place_of, rows_of
from library.management.methods import add_method_arguments, method_options
from library.models import Kind, Scheme
from library.services.training.scoring import LabelledFiles, score

MOST_LISTED = 200
_FILED = {
    Kind.CLASSES: ("are archived", "of them rightly"),
    Kind.SUBJECTS: ("get a subject", "of those subjects rightly"),
}
_HEADLINES = {
    Kind.CLASSES: "Accuracy {accuracy:.2%} (95% interval {accuracy_interval[0]:.2%} to {accuracy_interval[1]:.2%}), "
    "macro-F1 {macro_f1:.2%}, micro-F1 {micro_f1:.2%}",
    Kind.SUBJECTS: "nDCG@10 {ndcg_at_10:.2%} (95% interval {ndcg_interval[0]:.2%} to {ndcg_interval[1]:.2%}), "
    "F1@5 {f1_at_5:.2%}, precision at 5 {precision_at_5:.2%}, recall at 5 {recall_at_5:.2%}",
}


class Command(LibraryCommand):
    help = "Score a method on labelled files. It needs no library and changes none."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", nargs="?", type=Path, help="a collection to cross-validate on")
        parser.add_argument("--folds", type=int, help="how many folds FILE is split into (default: 10)")
        parser.add_argument("--train", type=Path, metavar="FILE", help="a collection to learn from")
        parser.add_argument("--test", type=Path, metavar="FILE", help="a collection to score on")
        target = Scheme().target_precision
        parser.add_argument("--target", type=float, default=target, help=f"target precision (default: {target})")
        add_method_arguments(parser, default_is=DEFAULT_METHOD)
        self.add_json_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        given = {name for name in ("file", "train", "test") if options[name]}
        if given not in ({"file"}, {"train", "test"}):
            raise CommandError("Give either FILE, to cross-validate, or both --train and --test.")
        if options["folds"] is not None and options["folds"] < 2:
            raise CommandError("--folds must be at least 2.")
        if not 0 < options["target"] <= 1:
            raise CommandError("--target is a share between 0 and 1, such as 0.98.")
        files = LabelledFiles()
        training = files.read(rows_of([options["file"] or options["train"]]))
        test = files.read(rows_of([options["test"]]), training) if options["test"] else None
        result = score(
            training,
            test,
            files.names,
            method=options["method"] or (DEFAULT_METHOD if options["keywords"] is None else "keywords"),
            options=method_options(options),
            target=options["target"],
            folds=options["folds"] or (None if test else 10),
            progress=self.show_progress,
        )
        self.end_progress()
        if options["json"]:
            self.print_json({**result, "errors": files.errors})
        else:
            self.stdout.write(_report(result))
        if files.errors:
            lines = [_left_out(**error) for error in files.errors[:20]]
            raise CommandError("\n".join([f"{len(files.errors):,} rows were left out.", *lines]))


def _left_out(file: str, row: int | str, cause: str) -> str:
    """A whole file has its name for a row."""
    return f"{place_of(file, row if isinstance(row, int) else None)}: {cause}"


def _report(result: dict[str, Any]) -> str:
    lines = [f"{result['method']} on {result['documents']:,} documents", _HEADLINES[result["kind"]].format(**result)]
    if result["levels"] and result["kind"] == Kind.CLASSES:
        lines.append(f"Accuracy at each level, from the top: {', '.join(f'{share:.2%}' for share in result['levels'])}")
    if archived := result.get("archived"):
        done, right = _FILED[result["kind"]]
        precision = f", {archived['precision']:.2%} {right}" if archived["share"] else ""
        lines.append(f"At a target of {archived['target']:.1%}, {archived['share']:.1%} {done}{precision}")
    if len(topics := result["topics"]) > MOST_LISTED:
        lines.append(f"These are the {MOST_LISTED} largest topics, of {len(topics):,}. --json gives them all.")
        topics = sorted(topics, key=lambda topic: -topic["support"])[:MOST_LISTED]
    width = max(len("Topic"), *(len(topic["topic"]) for topic in topics))
    lines += ["", f"{'Topic':<{width}}  Precision  Recall      F1  Documents"]
    lines += [
        "{topic:<{width}}  {precision:9.1%}  {recall:6.1%}  {f1:6.1%}  {support:9,}".format(**topic, width=width)
        for topic in topics
    ]
    return "\n".join(lines)
