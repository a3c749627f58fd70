"""What a visitor might ask for. It is drawn from the library's records, so the common comes up as often as it is."""

import random
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from benchmarks.scale.library import SCHEMES
from classifier.languages import analyser_for

_SAMPLE = """
    SELECT id, created_at, title, authors[1], topics[1],
           ARRAY(SELECT topics[1] FROM library_placement WHERE document_id = document.id ORDER BY scheme_id)
    FROM library_document document
    WHERE id = ANY(%s) AND access = 'public' AND filing = 'confirmed'
"""


class Blanks:
    def __init__(self, sql: Callable[..., list[Any]], seed: int) -> None:
        self._chance = chance = random.Random(seed)
        [(self._size,)] = sql("SELECT count(*) FROM library_document")
        ids = chance.sample(range(1, self._size), 2000)
        filed = [row for row in sorted(sql(_SAMPLE, [ids])) if len(row[5]) == 2 and all(row[5])]
        self._rows = [row for row in filed if len(_words(row[2])) > 1]
        books = "SELECT id FROM library_document WHERE size > 100000 AND access = 'public' AND status = 'archived'"
        self._books = sorted(key for (key,) in sql(books))
        self._imports = [key for (key,) in sql("SELECT id FROM library_import WHERE created > 1000 ORDER BY id")]
        keywords = "SELECT texts[1] FROM library_keywords WHERE texts <> '{}' ORDER BY document_id LIMIT 2000"
        self._keywords = [text for (text,) in sql(keywords)]

    def fill(self, address: str) -> str:
        from library.oai.arguments import set_spec
        from library.web.addresses import record_path

        chance = self._chance
        key, created_at, title, author, subject, (of_class, of_type) = chance.choice(self._rows)
        words = _words(title)
        word, place = chance.choice(words), chance.randrange(len(words) - 1)
        longest = max(words, key=len)
        values = {
            "document": key,
            "record": record_path(key, created_at),
            "book": chance.choice(self._books),
            "import": chance.choice(self._imports),
            "subject": subject,
            "class": of_class,
            "type": of_type,
            "set": set_spec(of_class),
            "scheme": chance.choice(SCHEMES),
            "author": author,
            "keyword": chance.choice(self._keywords),
            "year": chance.randint(1975, 2024),
            "word": word,
            "words": " ".join(chance.sample(words, 2)),
            "title": " ".join(re.findall(r"\w+", title.lower())[:8]),
            "phrase": " ".join(words[place : place + 2]),
            "prefix": word[:4],
            "misspelt": longest[:2] + longest[3:],
            "order": chance.choice(["title", "author", "date", "-date"]),
            "desk_order": chance.choice(["oldest", "newest", "teaching", "surest"]),
            "page": chance.randint(1, self._size // 25),
            "api_page": chance.randint(1, self._size // 65),
            "near_page": chance.randint(1, 10),
            "topic_page": chance.randint(1, 1000),
            "part": chance.randrange(self._size // 2500),
        }
        return address.format_map({name: quote(str(value)) for name, value in values.items()})


def _words(title: str) -> list[str]:
    return [word for word in re.findall("[a-z]{3,}", title.lower()) if word not in analyser_for("en").stop_words]
