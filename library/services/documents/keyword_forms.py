"""Keywords as people type them: tidying them, and finding the stored ones that are meant."""

from django.db.models import Q, QuerySet

from classifier.languages import ANALYSERS, analyser_for
from library.formats.records.values.fields import storable
from library.models import Document, Keywords

LONGEST = 200  # characters
# So many documents that show a keyword are asked for its key, which may differ by language.
_ASKED = 200


def tidied(keyword: str) -> str:
    """Empty if it has no letter or digit."""
    keyword = " ".join(analyser_for("").compose(storable(keyword)).split()).strip(",; ")
    return keyword if any(map(str.isalnum, keyword)) else ""


def forms_of(keyword: str) -> set[str]:
    """Its spellings and keys. A Turkish key takes a dictionary to make, so the stored keywords are asked for theirs."""
    from classifier.keywords.keys import key_of, plain_wording  # numpy, which most commands do without

    forms = {form(keyword, code) for code in ANALYSERS for form in (plain_wording, key_of)}
    shown = {keyword, *forms, *(" ".join(analyser_for(code).normalise(keyword).split()) for code in ANALYSERS)}
    rows = Keywords.objects.filter(pk__in_array=_ids(Q(texts__overlap=list(shown)))[-_ASKED:])
    pairs = (pair for row in rows.values_list("texts", "keys") for pair in zip(*row, strict=True))
    return forms | {key for text, key in pairs if text in shown}


def with_keyword(documents: QuerySet[Document], keyword: str) -> QuerySet[Document]:
    """Those that have a keyword, in any of its forms and any letter case."""
    return documents.filter(pk__in_array=_ids(Q(keys__overlap=list(forms_of(tidied(keyword))))))


def _ids(condition: Q) -> list[int]:
    from library.services.base.id_arrays import ids_of

    # Not a join or a LIMIT: either would let the planner go through every document's keywords.
    return ids_of(Keywords.objects.filter(condition)).tolist()
