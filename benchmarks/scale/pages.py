"""The admin's pages and the API's lists, over HTTP: one client at a time, and many at once."""

import random
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import requests

from benchmarks.served import percentile_95, seconds
from tests.service import Service

LIST = "/admin/documents/"
OTHERS = ("upload", "imports", "export", "comparisons", "jobs", "settings", "accounts", "tokens", "audit", "backups")
ROUNDS = 20
CLIENTS = 20


def addresses(service: Service, size: int) -> dict[str, str]:
    topic, other = (item["id"] for item in service.get("topics/").json()["results"][:2])
    model = service.get("models/?active=true").json()["results"][0]["id"]
    imported = max(
        service.get("imports/").json()["results"], key=lambda item: item["created"] * (not item["undone_at"])
    )
    middle = service.get(f"documents/?page={size // 100}").json()["results"][0]["id"]
    return {
        "Dashboard": "/admin/",
        "Review desk": "/admin/review/",
        "Review desk's next three": "POST /admin/review/next/",
        "Spot checks' next three": "POST /admin/review/next/?queue=spot_checks",
        "Doubtful labels' next three": "POST /admin/review/next/?queue=doubtful",
        "Near-duplicates' next three": "POST /admin/review/next/?queue=duplicates",
        "Accept many": "/admin/review/many/",
        "Document": f"{LIST}{middle}/",
        "List": LIST,
        "List, middle page": f"{LIST}?page={size // 40}",
        "List of a topic, middle page": f"{LIST}?topic_id={topic}&page={size // 400}",
        "List of a topic and year, page 2": f"{LIST}?topic_id={topic}&year=2001&page=2",
        "List of a keyword": f"{LIST}?keyword=cầu+thủ",
        "List of near-duplicates": f"{LIST}?near_duplicate=true",
        "Rare word": f"{LIST}?q=pittsburgh",
        "Two words without accents": f"{LIST}?q=bong+da",
        "Two words within a year": f"{LIST}?q=việt+nam&year=2001",
        "Commonest word": f"{LIST}?q=và",
        "Commonest word, middle page": f"{LIST}?q=và&page={size // 40}",
        "Four common words": f"{LIST}?q=và+của+là+các",
        "Common phrase": f'{LIST}?q="việt+nam"',
        "Rare phrase of common words": f'{LIST}?q="và+của+là"',
        "API list": "/api/v1/documents/",
        "API list, middle page": f"/api/v1/documents/?page={size // 100}",
        "API list, by worth": "/api/v1/documents/?ordering=-worth",
        "API, commonest word with facets": "/api/v1/documents/?q=và&facets=true",
        "Topics": "/admin/topics/",
        "Topic": f"/admin/topics/{topic}/",
        "Evaluation": "/admin/evaluation/",
        "A cell of the confusion matrix": f"/admin/evaluation/{model}/cell/?true={topic}&predicted={other}",
        "An import's middle page": f"/admin/imports/{imported['id']}/?rows=created&page={size // 120}",
        **{name.capitalize(): f"/admin/{name}/" for name in OTHERS},
    }


def bin_addresses(size: int) -> dict[str, str]:
    return {"Bin": "/admin/bin/", "Bin, middle page": f"/admin/bin/?page={size // 100}"}


class Browser:
    def __init__(self, service: Service) -> None:
        self._url, self._session = service.url, requests.Session()
        self.visit("/admin/login/")
        self.visit("POST /admin/login/", {"username": "admin", "password": service.password}).raise_for_status()

    def visit(self, address: str, form: dict[str, str] | None = None) -> requests.Response:
        method, _, path = address.rpartition(" ")
        headers = {"X-CSRFToken": next((c.value or "" for c in self._session.cookies if "csrf" in c.name), "")}
        return self._session.request(method or "GET", self._url + path, data=form, headers=headers, timeout=120)


def page_times(
    service: Service, pages: dict[str, str], first: str = "Slowest first request, ms"
) -> Iterator[tuple[str, float]]:
    """Each page's 95th percentile. The first request loads code and fills caches, and is given apart."""
    browser, firsts = Browser(service), []

    def visit(address: str) -> None:
        reply = browser.visit(address)
        if reply.status_code != 200 or reply.history:
            raise SystemExit(f"{address} answered {reply.status_code} from {reply.url}.")

    for name, address in pages.items():
        times = [1000 * seconds(partial(visit, address)) for _ in range(1 + ROUNDS)]
        firsts.append(times[0])
        yield f"{name}, ms", percentile_95(times[1:])
    yield first, max(firsts)


def crowd(service: Service, size: int, texts: list[str], duration: float) -> Counter[str]:
    """Clients that browse, classify and upload without a pause. Counts their replies as "ok" or by the error."""
    pages, browsers = list(addresses(service, size).values()), [Browser(service) for _ in range(CLIENTS)]
    end = time.monotonic() + duration

    def client(number: int) -> Counter[str]:
        chance, replies = random.Random(number), Counter[str]()
        while time.monotonic() < end:
            text, roll = chance.choice(texts), chance.random()
            try:
                if roll < 0.1:
                    reply = service.post("documents/", json={"text": f"{text} {roll}"})
                elif roll < 0.4:
                    reply = service.post("classify/", json=[{"text": text}])
                else:
                    reply = browsers[number].visit(chance.choice(pages))
                replies["ok" if reply.ok else str(reply.status_code)] += 1
            except requests.RequestException as error:
                replies[type(error).__name__] += 1
        return replies

    with ThreadPoolExecutor(CLIENTS) as pool:
        return sum(pool.map(client, range(CLIENTS)), Counter[str]())
