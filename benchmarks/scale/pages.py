"""The admin's pages and the API's lists, over HTTP: one client at a time, and many at once."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import requests

from benchmarks.served import percentile_95, seconds
from tests.service import Service

LIST = "/admin/documents/"
ROUNDS = 20
CLIENTS = 20


def addresses(service: Service, size: int) -> dict[str, str]:
    topic = service.get("topics/").json()["results"][0]["id"]
    return {
        "Dashboard": "/admin/",
        "Review desk's next three": "POST /admin/review/next/",
        "Accept many": "/admin/review/many/",
        "Document": f"{LIST}{size // 2}/",
        "List": LIST,
        "List, middle page": f"{LIST}?page={size // 50}",
        "List of a topic and year, page 2": f"{LIST}?topic_id={topic}&year=2001&page=2",
        "Rare word": f"{LIST}?q=pittsburgh",
        "Two words without accents": f"{LIST}?q=bong+da",
        "Commonest word": f"{LIST}?q=và",
        "Commonest word, middle page": f"{LIST}?q=và&page={size // 50}",
        "Common phrase": f'{LIST}?q="việt+nam"',
        "Rare phrase of common words": f'{LIST}?q="và+của+là"',
        "API list": "/api/v1/documents/",
        "API, commonest word with facets": "/api/v1/documents/?q=và&facets=true",
        "Topics": "/admin/topics/",
        "Topic": f"/admin/topics/{topic}/",
        "Evaluation": "/admin/evaluation/",
        "Settings": "/admin/settings/",
        "Imports": "/admin/imports/",
        "Export": "/admin/export/",
    }


class Browser:
    def __init__(self, service: Service) -> None:
        self._url, self._session = service.url, requests.Session()
        self.visit("/admin/login/")
        self.visit("POST /admin/login/", {"username": "admin", "password": service.password}).raise_for_status()

    def visit(self, address: str, form: dict[str, str] | None = None) -> requests.Response:
        method, _, path = address.rpartition(" ")
        headers = {"X-CSRFToken": next((c.value or "" for c in self._session.cookies if "csrf" in c.name), "")}
        return self._session.request(method or "GET", self._url + path, data=form, headers=headers, timeout=120)


def page_times(service: Service, size: int) -> dict[str, float]:
    """Each page's 95th percentile in milliseconds, after one request that loads what it needs."""
    browser, times = Browser(service), {}
    for name, address in addresses(service, size).items():
        reply = browser.visit(address)
        if reply.status_code != 200 or reply.history:
            raise SystemExit(f"{name} answered {reply.status_code} from {reply.url}.")
        times[name] = 1000 * percentile_95([seconds(lambda: browser.visit(address)) for _ in range(ROUNDS)])  # noqa: B023
    return times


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
