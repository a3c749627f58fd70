"""A newcomer's way in a browser, from an empty library and a folder of unlabelled files to the first automatic filing.

python -m benchmarks.newcomer [--corpus NAME] [--files N] [--without-proposals] [--checkout FOLDER]

The script plays a librarian who knows the corpus's labels and never errs. She decides at a steady pace, and takes a
short break after every hundred documents. `--checkout` runs another release of Classmark.
"""

import argparse
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from playwright.sync_api import Page

from benchmarks import corpora
from benchmarks.served import HOURS
from benchmarks.tables import percent, print_table
from tests.browser import chromium
from tests.service import CHECKOUT, Service, wait_for

BREAK_EVERY, BREAK_SECONDS = 100, 15
_DOCUMENT_LINKS = "links => links.map(link => Number(link.href.match(/documents\\/(\\d+)/)[1]))"
_OPTIONS = "options => options.map(option => [option.dataset.name, option.querySelector('input').checked])"


class Newcomer:
    def __init__(self, page: Page, service: Service, pace: float) -> None:
        self.page, self.service, self.pace = page, service, pace
        self.truth: dict[int, str] = {}  # each document's topic
        self.decisions: Counter[str] = Counter()

    def upload(self, topics: Mapping[Path, str]) -> None:
        self.page.goto("/admin/")
        self.page.get_by_role("link", name="Upload files").click()
        self.page.locator("[type=file]").set_input_files(list(topics))
        self.page.get_by_text(f"{len(topics)} of {len(topics)} done").wait_for(timeout=1000 * HOURS)
        by_name = {path.name: topic for path, topic in topics.items()}
        self.truth = {key: by_name[name] for key, name in self.service.sql("SELECT id, filename FROM library_document")}

    def name_the_proposals(self) -> None:
        """Each after the commonest topic among the few documents that its card shows."""
        self.page.get_by_role("link", name="See the proposed topics").click()
        self.page.locator("#proposals").wait_for(timeout=1000 * HOURS)
        for card in self.page.locator(".cm-proposal").all():
            shown = card.locator(".cm-typical a").evaluate_all(_DOCUMENT_LINKS)
            card.get_by_role("textbox").fill(Counter(self.truth[key] for key in shown).most_common(1)[0][0])
            self._count("named")
        self.page.get_by_role("button", name="Accept all").click()
        self.page.wait_for_url("**/review/")

    def review_until_filing_begins(self) -> None:
        self.page.goto("/admin/review/")
        for reviewed in range(1, len(self.truth) + 1):
            if self.filed():
                return
            self._decide()
            if reviewed % BREAK_EVERY == 0:
                self.page.wait_for_timeout(1000 * BREAK_SECONDS)

    def filed(self) -> list[bool]:
        """Whether each automatic filing is right."""
        names = dict(self.service.sql("SELECT id, name FROM library_topic"))
        rows = self.service.sql("SELECT id, topics FROM library_document WHERE filing = 'automatic'")
        return [[names[topic] for topic in topics] == [self.truth[key]] for key, topics in rows]

    def _decide(self) -> None:
        self.page.locator("#desk[aria-busy=false] .cm-title").wait_for()
        link = self.page.get_by_role("link", name="Document page")
        [key] = link.evaluate_all(_DOCUMENT_LINKS)
        topic, offered = self.truth[key], dict(self.page.locator(".cm-option").evaluate_all(_OPTIONS))
        if [name for name, ticked in offered.items() if ticked] == [topic]:
            self.page.keyboard.press("Enter")
            kind = "accepted"
        elif topic in offered:
            self.page.keyboard.press(str(list(offered).index(topic) + 1))
            kind = "picked"
        else:
            self.page.keyboard.type(topic)
            self.page.get_by_role("option").filter(has_text=topic).first.click()
            kind = "typed"
        self.page.locator(f"#desk a[href$='/documents/{key}/']").first.wait_for(state="detached")
        self._count(kind)

    def _count(self, kind: str) -> None:
        self.decisions[kind] += 1
        self.page.wait_for_timeout(1000 * self.pace)


def write_files(folder: Path, corpus: str, count: int, seed: int) -> dict[Path, str]:
    topics = {}
    for number, record in enumerate(random.Random(seed).sample(corpora.records(corpus, "train"), count)):
        path = folder / f"{number:05}.txt"
        path.write_text(f"{record['title']}\n\n{record['text']}".strip())
        topics[path] = record["topics"][0]
    return topics


def walk(options: argparse.Namespace) -> list[object]:
    checkout = options.checkout.resolve()
    service = Service(program=[sys.executable, checkout / "manage.py"], env={"PYTHONPATH": str(checkout)}, cwd=checkout)
    with tempfile.TemporaryDirectory() as folder, service, chromium.launched() as browser:
        topics = write_files(Path(folder), options.corpus, options.files, options.seed)
        newcomer, started = Newcomer(chromium.open_page(browser, service), service, options.pace), time.monotonic()
        newcomer.upload(topics)
        uploading = time.monotonic() - started
        if not options.without_proposals:
            newcomer.name_the_proposals()
        newcomer.review_until_filing_begins()
        seconds = time.monotonic() - started
        wait_for(lambda: not service.sql("SELECT 1 FROM library_work WHERE stage = 'filing'"), "the filing to end")
        filed, decisions = newcomer.filed(), newcomer.decisions
    counts = [decisions.total(), *(decisions[kind] for kind in ("named", "accepted", "picked", "typed"))]
    right = percent(sum(filed) / len(filed) if filed else None)
    return [options.corpus, options.files, *counts, f"{uploading:.0f}", f"{seconds:.0f}", len(filed), right]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--corpus", default="reuters-r8")
    parser.add_argument("--files", type=int, default=800)
    parser.add_argument("--seed", type=int, default=0, help="which files are drawn")
    parser.add_argument("--pace", type=float, default=0.5, help="seconds that she takes over a decision")
    parser.add_argument("--without-proposals", action="store_true", help="make the topics at the desk")
    parser.add_argument("--checkout", type=Path, default=CHECKOUT)
    columns = ["Corpus", "Files", "Decisions", "Groups named", "Enter", "Another digit", "Typed"]
    columns += ["Seconds to upload", "Seconds in all", "Filed", "Right"]
    print_table("To the first automatic filing", columns, [walk(parser.parse_args())])


if __name__ == "__main__":
    main()
