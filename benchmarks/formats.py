"""The same Turkish and Vietnamese articles in every format: do they read alike, and how fast?"""

import argparse
import tempfile
import time
import unicodedata
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from benchmarks import corpora
from classifier.examples import Text
from classifier.features import near_duplicates
from classifier.languages import detect_language
from classifier.training.trainer import train
from library.formats.documents import extract
from tests.formats.documents import files

CODE_PAGES = {"ttc3600": "iso8859-9", "vntc10": "cp1258"}
LONGEST = 3000  # characters: about a page


@dataclass
class Total:
    files: int = 0
    seconds: float = 0
    words: int = 0
    words_right: int = 0
    same_language: int = 0
    same_topic: int = 0
    flagged: int = 0


def paragraphs_of(text: str, codec: str) -> list[str]:
    """An article's start, without the words that its language's code page cannot hold."""

    def fits(word: str) -> bool:
        with suppress(UnicodeEncodeError):
            return word.isprintable() and bool(files.encoded(word, codec))
        return False

    lines = unicodedata.normalize("NFC", text)[:LONGEST].splitlines()
    return [paragraph for line in lines if (paragraph := " ".join(filter(fits, line.split())))]


def measure(name: str, articles: int, scans: int, path: Path, totals: dict[str, Total]) -> None:
    corpus = corpora.load(name, every=1 if name == "ttc3600" else 16)
    model = train(corpus.train, corpus.language)
    long_enough = [example for example in corpus.test if len(example.text.body.split()) > 100]
    for number, example in enumerate(long_enough[:: len(long_enough) // articles][:articles]):
        paragraphs = paragraphs_of(example.text.body, CODE_PAGES[name])
        text = "\n\n".join(paragraphs)
        topics, shingles = model.predict([Text("", text)])[0].topics, near_duplicates.shingles(text)
        made = files.every_format(paragraphs, corpus.language) | (
            files.every_scan(paragraphs) if number < scans else {}
        )
        for filename, data in made.items():
            path.write_bytes(data)
            if number == 0 and not filename.startswith("scan"):
                extract(path, filename)  # loads the format's parser
            started = time.perf_counter()
            found = extract(path, filename).text
            total = totals[filename]
            total.seconds += time.perf_counter() - started
            total.files += 1
            total.words += len(text.split())
            blocks = SequenceMatcher(None, text.split(), found.split(), autojunk=False).get_matching_blocks()
            total.words_right += sum(block.size for block in blocks)
            total.same_language += detect_language(found) == detect_language(text)
            total.same_topic += model.predict([Text("", found)])[0].topics == topics
            total.flagged += near_duplicates.are_near(near_duplicates.shingles(found), shingles)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="20 articles and 1 scan a language, not 100 and 5")
    articles, scans = (20, 1) if parser.parse_args().quick else (100, 5)
    totals: dict[str, Total] = defaultdict(Total)
    with tempfile.TemporaryDirectory() as folder:
        for name in CODE_PAGES:
            measure(name, articles, scans, Path(folder) / "file", totals)
    plain = totals["utf-8.txt"].seconds / totals["utf-8.txt"].files
    print("| File | Articles | Words right | Same language | Same topic | Flagged | Files/s | Time, to UTF-8 |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for filename, total in totals.items():
        each = total.seconds / total.files
        print(
            f"| {filename} | {total.files} | {total.words_right / total.words:.2%} | {total.same_language} "
            f"| {total.same_topic} | {total.flagged} | {1 / each:,.{1 if each > 0.1 else 0}f} | {each / plain:,.1f} |"
        )


if __name__ == "__main__":
    main()
