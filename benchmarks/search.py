"""How well search ranks, beside BM25: `uv run --with bm25s python -m benchmarks.search`.

Each corpus is the only content of a new library, and is searched as the API's `match=best` does. The settings were
chosen on one half of the queries; `--tuning` scores only that.
"""

import argparse
import logging
import re
import unicodedata
from collections.abc import Callable, Iterator
from statistics import mean

from benchmarks import search_library
from benchmarks.corpora import records
from benchmarks.search_corpora import BEST, CORPORA, Records, documents_of, halves, ndcg, without_accents
from benchmarks.tables import percent, print_table
from classifier.languages import analyser_for

# Words of the news, each with the corpus that it is looked for in, without its accents.
MEANT = {
    "ttc3600": "süt|aşk|şarkı|göz|kış|güç|ölüm|dış|yağ|saç|ağrı|döviz|öğrenci|işçi|kılıç|kalp sağlığı|dış ticaret",
    "vntc10": "máy tính|tham nhũng|bóng đá|điện thoại|bệnh viện|tòa án|ca sĩ|học sinh|giá vàng|du lịch|cúm gà|bầu cử|"
    "tình yêu|ma túy|thuế|thuốc",
}
_WORD = re.compile(r"\w+")


def by_bm25(documents: Records, spell: Callable[[str], str], language: str | None) -> Callable[[str], list[str]]:
    """With a language, it has Classmark's stop words and Snowball's stems."""
    import bm25s

    logging.getLogger("bm25s").setLevel(logging.WARNING)

    def words(text: str) -> list[str]:
        if language is None:
            return _WORD.findall(unicodedata.normalize("NFC", spell(text)).lower())
        analyser = analyser_for(language)
        return analyser.stems([word for word in analyser.words(spell(text)) if word not in analyser.stop_words])

    engine = bm25s.BM25()
    engine.index([words(f"{own['title']} {own['text']}") for own in documents], show_progress=False)

    def search(query: str) -> list[str]:
        [best], _scores = engine.retrieve([words(query)], k=BEST, show_progress=False)
        return [documents[place]["id"] for place in best]

    return search


def by_classmark(query: str) -> list[str]:
    return [document.external_id for document in search_library.listed(q=query, match="best")[:BEST]]


def ranking_rows(tuning_only: bool) -> Iterator[list[object]]:
    for name, language in CORPORA.items():
        documents, (tuning, held_back) = documents_of(name), halves(name)
        queries = tuning if tuning_only else tuning + held_back
        spellings = {name: str} | ({} if language == "en" else {f"{name}, without accents": without_accents})
        with search_library.holding(documents):
            for label, spell in spellings.items():
                cells = []
                for search in (by_bm25(documents, spell, None), by_bm25(documents, spell, language), by_classmark):
                    scores = [ndcg(search(spell(query["text"])), query["relevant"]) for query in queries]
                    cells.append(" / ".join(percent(mean(own)) for own in (scores[len(tuning) :], scores) if own))
                yield [label, *cells]


def accent_rows(part: str) -> Iterator[list[object]]:
    for name, words in MEANT.items():
        documents = records(name, part, every=10 if name == "vntc10" else 1)
        analyser = analyser_for(documents[0]["language"])
        texts = {own["id"]: " ".join(["", *analyser.words(f"{own['title']} {own['text']}"), ""]) for own in documents}
        with search_library.holding(documents):
            for meant in words.split("|"):
                written = f" {meant} "  # an inflection would be right too, but is not counted
                most = min(BEST, sum(written in text for text in texts.values()))
                first = search_library.listed(q=without_accents(meant))[:most]
                yield [without_accents(meant), meant, sum(written in texts[own.external_id] for own in first), most]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--only", choices=["ranking", "accents"])
    asked = parser.parse_args()
    with search_library.opened():
        if asked.only != "accents":
            title = "nDCG@10: the tuning half" if asked.tuning else "nDCG@10: the held-back half / all queries"
            print_table(title, ["Corpus", "bm25s", "bm25s with stems", "Classmark"], ranking_rows(asked.tuning))
        if asked.only != "ranking":
            rows = accent_rows("train" if asked.tuning else "test")
            print_table("The first results of a query without accents", ["Typed", "Meant", "Have it", "Of"], rows)
