from typing import Any

from workers import processes
from workers.management.base import ProcessCommand


class Command(ProcessCommand):
    help = "Run only the schedule, for a library on several machines."

    def handle(self, **options: Any) -> None:
        processes.supervise([processes.the_schedule()])
