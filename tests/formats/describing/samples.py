"""All the sample pages, and a file's description in the form in which they state it."""

from tests.formats.describing import articles, theses

SAMPLES = theses.SAMPLES | articles.SAMPLES


def said_by(extracted):
    said = {"title": extracted.title, "authors": extracted.authors, "date": extracted.date, **extracted.more}
    for one in said.pop("contributors", []):
        said.setdefault(one["role"], []).append(one["name"])
    for name in ("other_titles", "other_abstracts"):
        said[name] = [one["text"] for one in said.get(name, [])]
    return {name: value for name, value in said.items() if value}
