from argparse import ArgumentParser
from typing import Any

from library.machine.broker import Queue
from workers import processes
from workers.management.base import ProcessCommand


class Command(ProcessCommand):
    help = "Run only workers, for a library on several machines. It runs those of the queues named."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queues", nargs="+", choices=[queue.value for queue in Queue])
        processes.add_workers_option(parser)

    def handle(self, *, queues: list[str], workers: int, **options: Any) -> None:
        processes.supervise(processes.celery_workers(map(Queue, queues), workers))
