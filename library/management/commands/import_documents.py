import time
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from library.formats.records.columns import TARGETS
from library.management.base import LibraryCommand, place_of
from library.models import ACCESS_FIELDS, UNFINISHED, Access, Import, JobStatus
from library.services.base import jobs
from library.services.documents import document_counts, near_duplicates
from library.services.filing import filing_batches
from library.services.intake import import_report, imports
from library.services.intake.import_options import DATE_ORDERS, ImportOptions, columns_from
from library.services.intake.import_preview import Preview
from library.services.search import search_index

MOST_SHOWN = 50


class Command(LibraryCommand):
    help = (
        "Import files, folders, ZIP files, tables or records. "
        "It returns when every document is archived, in review or failed. Run it again to resume."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("paths", nargs="+", type=Path, metavar="PATH")
        add("--dry-run", action="store_true", help="report what would happen, and change nothing")
        self.add_choices(parser)
        add("--report", type=Path, metavar="FILE", help="write every row's outcome to this CSV file")
        self.add_json_argument(parser)

    def add_choices(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--update", action="store_true", help="a known id replaces its document, even if title and text differ")
        add("--mends", type=int, metavar="IMPORT", help="the number of the import whose file this one corrects")
        add("--source", default="", help="a name for this collection's numbering: ids are unique within it")
        add("--topics-from-folders", action="store_true", help="take each file's topic from the folders it lies in")
        add(
            "--column",
            action="append",
            default=[],
            metavar="COLUMN=FIELD",
            help=f"map a column to one of: {', '.join(TARGETS)}, or a scheme's slug",
        )
        add("--topic-separator", default="", metavar="TEXT", help="what separates topics in a cell")
        add("--date-order", choices=DATE_ORDERS, default="", help="how to read a date such as 01/02/2024")
        add("--encoding", default="", help="such as windows-1254; default: detected")
        add("--access", choices=Access.values, default="", help="for new documents, unless a record is stricter")
        add("--embargo-until", default="", metavar="DAY", help="likewise, as 2030-12-31")

    def choices(self, options: dict[str, Any]) -> ImportOptions:
        names = ("update", "source", "topics_from_folders", "topic_separator", "date_order", "encoding", *ACCESS_FIELDS)
        return ImportOptions(columns=columns_from(options["column"]), **{name: options[name] for name in names})

    def handle(self, *args: Any, **options: Any) -> None:
        choices = self.choices(options)
        mends = None if options.get("mends") is None else _import_numbered(options["mends"])
        imported = imports.start_here(options["paths"], choices, dry_run=options["dry_run"], mends=mends)
        if imported.rows_read:
            self.stderr.write(f"Going on with import {imported.pk}, after row {imported.rows_read:,}.", str)
        imported = self._see_through(imported)
        summary = import_report.summary(imported, None if options["json"] else MOST_SHOWN)
        if options["json"]:
            self.print_json({"id": imported.pk, "dry_run": imported.dry_run, **summary})
        else:
            self._print(imported, summary)
        if options["report"]:
            self.write_file(options["report"], import_report.report(imported))
        if imported.status == JobStatus.FAILED:
            raise CommandError(imports.cause_of_failure(imported))
        if imported.failed:
            raise CommandError(f"{imported.failed:,} of {imported.rows_read:,} rows or files failed.")

    def _see_through(self, imported: Import) -> Import:
        assert imported.job
        try:
            jobs.run(imported.job, lambda share, step: self.show_progress(share / 4, step))
            while (imported := imports.settle(imported)).status in UNFINISHED:
                progress = imports.progress_of(imported)
                self.show_progress(progress.share, progress.step)
                # With `serve` running this is one more worker; without it, the only one.
                if not filing_batches.file_next_batch():
                    time.sleep(0.1)
            while not imported.dry_run and near_duplicates.flag_next_batch():
                pass
            document_counts.fold()  # with no server running, nothing else does
            while search_index.merge_next():
                pass
        except KeyboardInterrupt:
            imports.stop(imported)
            raise CommandError("Stopped. Run the same command again to go on.", returncode=130) from None
        return imported

    def _print(self, imported: Import, summary: dict[str, Any]) -> None:
        self.end_progress()
        for kind, remarks in (("failed", summary["errors"]), ("note", summary["warnings"])):
            for remark in remarks:
                place = place_of(remark["file"], remark["row"])
                self.stdout.write(f"{place}: {kind}: {remark['cause']}")
            if len(remarks) >= MOST_SHOWN:
                self.stdout.write("Any more are in the import's report: see its page in the admin, or use --report.")
        preview = Preview.of(imported)
        for heading, scheme in preview.scheme_columns:
            self.stdout.write(f"The column “{heading}” was read as topics of the scheme “{scheme}”.")
        if headings := summary["unknown_headings"]:
            commonest = ", ".join(f"“{one['heading'][:60]}” ({one['documents']:,})" for one in headings[:5])
            self.stdout.write(f"Unknown headings, such as {commonest}. Settle them under Imports > Unknown headings.")
        if unknown := preview.unmapped_columns:
            self.stdout.write(f"Columns kept as metadata: {', '.join(unknown)}. To give one a field, use --column.")
        if repeats := summary["likely_repeats"]:
            self.stdout.write(f"Likely repeats: {repeats:,}. A file that corrects an earlier import needs --mends.")
        counters = [name for name in imports.COUNTERS.values() if summary[name] or name != "deleted"]
        counts = ", ".join(f"{summary[counter]:,} {counter}" for counter in counters)
        self.stdout.write(
            f"Dry run, nothing changed: {counts}." if imported.dry_run else f"Import {imported.pk}: {counts}."
        )


def _import_numbered(number: int) -> Import:
    if (found := Import.objects.filter(pk=number).first()) is None:
        raise CommandError(f"There is no import {number}. The Imports page lists them.")
    return found
