"""Pages and the API's lists, over HTTP: one visitor at a time, and many at once."""

import os
import random
import re
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import requests

from benchmarks.scale.addresses import PAGES
from benchmarks.scale.blanks import Blanks
from benchmarks.scale.library import Figure, Library
from benchmarks.served import HOURS, percentile_95
from benchmarks.tables import print_table

CLIENTS, CROWD_SECONDS = 20, 60
_CHANGE = "UPDATE library_document SET date = CASE date WHEN '2000' THEN '2001' ELSE '2000' END WHERE id = %s"
_READER = """
from django.contrib.auth.models import User
from library.services.accounts import roles, user_accounts
known = User.objects.filter(username="reader").first()
print(user_accounts.reset_password(known or user_accounts.save(None, username="reader", role=roles.Role.READER)))
"""


class Visitor:
    def __init__(self, library: Library, role: str) -> None:
        self._url, self._session = library.url, requests.Session()
        if role == "reader":
            self._sign_in("reader", library.run("shell", "-v", "0", "-c", _READER).stdout.strip())
        elif role == "staff":
            self._sign_in("admin", library.password)

    def _sign_in(self, username: str, password: str) -> None:
        self.visit("/admin/login/")
        self.visit("POST /admin/login/?next=/admin/tokens/", {"username": username, "password": password})

    def visit(self, address: str, form: dict[str, object] | None = None) -> requests.Response:
        method, _, path = address.rpartition(" ")
        headers = {"X-CSRFToken": next((c.value or "" for c in self._session.cookies if "csrf" in c.name), "")}
        return self._session.request(method or "GET", self._url + path, data=form, headers=headers, timeout=HOURS)

    def milliseconds(self, address: str) -> float:
        start = time.perf_counter()
        reply = self.visit(address)
        if reply.status_code != 200 or reply.history:
            raise SystemExit(f"{address} answered {reply.status_code} from {reply.url}.")
        return 1000 * (time.perf_counter() - start)


def page_times(library: Library, rounds: int, only: str, seed: int) -> Iterator[Figure]:
    """No request is left out as a warming one. "Processor" is the mean that the library's processes used.

    A document changes before each request, as in a library that is in use, so nothing that was counted is still good.
    """
    blanks, times = Blanks(library.sql, seed), dict[tuple[str, str], list[float]]()
    visitors = {role: Visitor(library, role) for role in PAGES}

    changed = library.value("SELECT min(id) FROM library_document WHERE status = 'archived'")

    def timed(role: str, address: str) -> float:
        library.sql(_CHANGE, [changed])
        return visitors[role].milliseconds(address)

    def rows() -> Iterator[list[str]]:
        for role, pages in PAGES.items():
            for name in (name for name in pages if re.search(only, f"{name} ({role})")):
                addresses = [blanks.fill(pages[name]) for _ in range(rounds)]
                with library.measuring() as cost:
                    own = times[role, name] = [timed(role, address) for address in addresses]
                figures = own[0], median(own), percentile_95(own), 1000 * cost.cpu / rounds, os.getloadavg()[0]
                yield [f"{name} ({role})", *(f"{figure:.0f}" for figure in figures)]

    print_table("Pages, in milliseconds", ["Page", "First", "Median", "95th percentile", "Processor", "Load"], rows())
    for role in PAGES:
        if own := [one for (whose, _name), listed in times.items() if whose == role for one in listed]:
            yield f"All requests of {role}, 95th percentile, ms", percentile_95(own)
    yield "Kinds of page", len(times)
    for limit in (100, 300):
        yield f"Those whose 95th percentile is over {limit} ms", sum(percentile_95(t) > limit for t in times.values())


def crowd(library: Library, texts: list[str]) -> Iterator[Figure]:
    """Librarians who browse, classify and upload without a pause. Counts their replies as "ok" or by the error."""
    blanks, pages = Blanks(library.sql, 0), list(PAGES["staff"].values())
    visitors = [Visitor(library, "staff") for _ in range(CLIENTS)]
    end = time.monotonic() + CROWD_SECONDS

    def client(number: int) -> Counter[str]:
        chance, replies = random.Random(number), Counter[str]()
        while time.monotonic() < end:
            text, roll = chance.choice(texts), chance.random()
            try:
                if roll < 0.1:
                    reply = library.post("documents/", json={"text": f"{text} {roll}"})
                elif roll < 0.4:
                    reply = library.post("classify/", json=[{"text": text}])
                else:
                    reply = visitors[number].visit(blanks.fill(chance.choice(pages)))
                replies["ok" if reply.ok else str(reply.status_code)] += 1
            except requests.RequestException as error:
                replies[type(error).__name__] += 1
        return replies

    with ThreadPoolExecutor(CLIENTS) as pool:
        for outcome, count in sum(pool.map(client, range(CLIENTS)), Counter[str]()).items():
            yield f"{CLIENTS} clients for {CROWD_SECONDS} s, replies: {outcome}", count
