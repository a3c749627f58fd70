from typing import Any

from django.core.management.base import BaseCommand

from workers import processes


class Command(BaseCommand):
    help = "Run only the schedule, for a library on several machines."

    def handle(self, **options: Any) -> None:
        processes.supervise([processes.the_schedule()])
