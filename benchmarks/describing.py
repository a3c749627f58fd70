"""How often the PDFs of the corpora are described rightly, what that costs, and whether it helps to classify them.

The true values of the theses and articles are model-labelled. A title must agree in every word, and an abstract in 95%
of them. The way of abridging long texts was chosen on the same SemEval papers that `--classify` scores.
"""

import argparse
import random
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from benchmarks import corpora
from benchmarks.tables import percent, print_table
from classifier.examples import Example, Text
from classifier.languages import normal_form, plain_form
from classifier.training.trainer import train
from library.formats.describing.gist import gist
from library.formats.documents import extract

CORPORA = ("papers-pdf", "theses-pdf")
HELD_BACK = 0.4
# Run in a checkout, it prints the least CPU time that reading all the files took.
TIMER = """
import pathlib, sys, time
from library.formats.documents import reading, registry
from library.formats.limits import limits
def once():
    start = time.process_time()
    for name in sys.argv[1:]:
        registry.read(reading.Reading(pathlib.Path(name), limits()), name)
    return time.process_time() - start
print(min(once() for _ in range(4)))
"""


def parts(corpus: str) -> dict[str, list[dict[str, Any]]]:
    """The rules were written with only the first part in sight."""
    by_language = defaultdict(list)
    for gold in sorted(corpora.records(corpus, "gold"), key=lambda gold: gold["file"]):
        by_language[gold["language"]].append(gold | {"path": corpora.FOLDER / corpus / gold["file"]})
    found: dict[str, list[dict[str, Any]]] = {"seen": [], "held back": []}
    for language, files in by_language.items():
        held = random.Random(f"17 {corpus} {language}").sample(files, round(HELD_BACK * len(files)))
        for gold in files:
            found["held back" if gold in held else "seen"].append(gold)
    return found


def words(text: str) -> list[str]:
    """Case and punctuation do not count. Accents do, but for the dot of i, which capitals may lose."""
    return re.findall(r"\w+", normal_form(text).replace("ı", "i"))


def same_people(found: list[str], gold: list[str]) -> bool:
    """All of them, in their order. Initials may be missing on either side."""
    one, other = (
        [[word for word in words(plain_form(name)) if len(word) > 1] for name in names] for names in (found, gold)
    )
    return one == other


RIGHT: dict[str, Callable[[Any, Any], bool]] = {
    "title": lambda found, gold: "".join(words(found)) == "".join(words(gold)),
    "authors": same_people,
    "year": lambda found, gold: found[:4] == str(gold),
    "abstract": lambda found, gold: SequenceMatcher(None, words(found), words(gold), autojunk=False).ratio() >= 0.95,
    "keywords": lambda found, gold: list(map(words, found)) == list(map(words, gold)),
    "doi": lambda found, gold: found[0].lower() == gold.lower(),
}


def accuracy(wanted: list[str], verbose: bool) -> Iterator[list[str]]:
    for corpus in CORPORA:
        for part in wanted:
            counts: Counter[tuple[str, str]] = Counter()
            for gold in parts(corpus)[part]:
                read = extract(gold["path"], gold["file"])
                found = {"title": read.title, "authors": read.authors, "year": read.date, **read.more}
                found |= {"keywords": found.get("author_keywords"), "doi": found.get("identifiers")}
                for name, is_right in RIGHT.items():
                    if gold.get(name):
                        result = (
                            "blank"
                            if not found.get(name)
                            else "right"
                            if is_right(found[name], gold[name])
                            else "wrong"
                        )
                        counts.update([(name, result), (name, "all")])
                        if verbose and result != "right":
                            print(gold["file"], name, found.get(name), gold[name], sep="\n  ", file=sys.stderr)
            cells = (f"{counts[name, 'right']} / {counts[name, 'all']} ({counts[name, 'wrong']})" for name in RIGHT)
            yield [f"{corpus}, {part}", *cells]


def times(wanted: list[str], before: Path) -> Iterator[list[str]]:
    for corpus in CORPORA:
        files = [str(gold["path"].resolve()) for part in wanted for gold in parts(corpus)[part]]
        then, now = (
            float(subprocess.check_output([sys.executable, "-c", TIMER, *files], cwd=checkout))
            for checkout in (before, Path(__file__).parents[1])
        )
        yield [corpus, f"{1000 * then / len(files):.0f}", f"{1000 * now / len(files):.0f}", f"{now / then:.2f}"]


def classifying(rounds: int = 4) -> Iterator[list[str]]:
    """SemEval's papers in their four ACM classes. A third of them teaches, and the rest are classified."""
    papers = corpora.records("keywords", "semeval2010")
    topics = [("CHIJ".index(paper["id"][0]),) for paper in papers]
    forms = defaultdict(list)
    for paper in papers:
        text = re.sub(r"(?s)Categories and Subj.{0,900}?(?=1\.? INTRODUCTION)", "", paper["text"])  # it names the class
        abstract = re.split(r"(?i)abstract\s|Categories and Subj|General Terms|1\.? INTRODUCTION", paper["text"])[1]
        title = text.partition("\n")[0]
        forms["whole"].append(Text(title, text))
        forms["abridged"].append(Text(title, gist(abstract, (), text)))
        forms["abstract"].append(Text(title, abstract))
    right: Counter[tuple[str, str]] = Counter()
    for seed in range(rounds):
        order = random.Random(seed).sample(range(len(papers)), len(papers))
        for taught in (order[start::3] for start in range(3)):
            rest = [key for key in order if key not in taught]
            models = {
                form: train([Example(key, texts[key], topics[key]) for key in taught], "en", folds=2)
                for form, texts in forms.items()
            }
            for form in forms:
                for teacher, model in (("papers", models[form]), ("abstracts", models["abstract"])):
                    predicted = model.predict([forms[form][key] for key in rest])
                    right[teacher, form] += sum(
                        one.ranking[0][0] == topics[key][0] for one, key in zip(predicted, rest, strict=True)
                    )
    for teacher in ("abstracts", "papers"):
        yield [teacher, *(percent(right[teacher, form] / (2 * rounds * len(papers))) for form in forms)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-back", action="store_true", help="also score the files that were held back")
    parser.add_argument("--before", type=Path, help="a checkout of an earlier release, to compare the time with")
    parser.add_argument("--classify", action="store_true", help="also classify whole papers")
    parser.add_argument("--verbose", action="store_true", help="show each value that is not right")
    options = parser.parse_args()
    wanted = ["seen", "held back"] if options.held_back else ["seen"]
    print_table(
        "Right, of those that have the value (and wrong; the rest are blank)",
        ["Files", *RIGHT],
        accuracy(wanted, options.verbose),
    )
    if options.before:
        print_table(
            "CPU milliseconds to read a PDF", ["Files", "Before", "Now", "Ratio"], times(wanted, options.before)
        )
    if options.classify:
        print_table("Papers classified rightly", ["Taught by", "Whole", "Abridged", "Abstract alone"], classifying())


if __name__ == "__main__":
    main()
