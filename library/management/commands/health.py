from typing import Any

from django.core.management import CommandError, CommandParser

from library.management.base import LibraryCommand
from library.services.backups import backup_schedule
from library.services.base import health


class Command(LibraryCommand):
    help = "Say whether the workers, the schedule, the database, the files and the backups are in order."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--here",
            nargs="+",
            choices=health.ROLES,
            metavar="ROLE",
            help=f"ask only whether these run on this machine: {', '.join(health.ROLES)}",
        )

    def handle(self, *args: Any, here: list[str] | None, **options: Any) -> None:
        if here:
            running = {beat.role for beat in health.heartbeats() if beat.machine == health.this_machine()}
            problems = [f"Not running on this machine: {role}." for role in here if role not in running]
        else:
            state = health.check(patience=1)
            problems = state.problems + (backup_schedule.warnings() if state.database else [])
        if problems:
            raise CommandError(" ".join(problems))
        self.stdout.write("All is in order.")
