from argparse import ArgumentParser
from typing import Any

from workers import processes, web
from workers.management.base import ProcessCommand


class Command(ProcessCommand):
    help = "Run only the web server, for a library on several machines."

    def add_arguments(self, parser: ArgumentParser) -> None:
        processes.add_address_options(parser)

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        listener = web.listen(host, port)
        processes.announce(self.stdout, listener)
        processes.supervise([processes.web_server(listener)])
