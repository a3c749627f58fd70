"""The words and codes by which catalogues say what somebody did for a document."""

from classifier.languages import plain_form
from library.formats.record import ADVISER, INSTITUTION

AUTHOR = "author"

# MARC's relator code, then terms in English, Turkish and Vietnamese.
_WORDS = {
    ADVISER: "ths, dgs, advisor, advisors, advisers, supervisor, thesis advisor, degree supervisor, danışman, "
    "danışmanı, tez danışmanı, dnş, người hướng dẫn, người hướng dẫn khoa học, giảng viên hướng dẫn, hướng dẫn, gvhd",
    INSTITUTION: "dgg, grantor, degree grantor, thesis degree grantor, degree granting institution, cơ sở đào tạo",
    "editor": "edt, ed, eds, editors, editör, hazırlayan, yayına hazırlayan, haz, chủ biên, ch b, biên tập",
    "translator": "trl, tr, trans, translators, çeviren, çevirmen, çev, dịch, dịch giả, người dịch, biên dịch",
    "illustrator": "ill, illus, illustrators, resimleyen, çizer, minh họa",
    AUTHOR: "aut, cre, dis, creator, joint author, jt author, co-author, dissertant, yazar, yazan, tác giả",
    "": "ctb, oth, contributor, contributors, other, katkıda bulunan, katkıda bulunanlar",
}
CODES = {role: words.partition(",")[0] for role, words in _WORDS.items()}


def _key(written: str) -> str:
    return "".join(filter(str.isalpha, plain_form(written)))


_ROLES = {_key(word): role for role, words in _WORDS.items() for word in (role, *words.split(", ")) if word}


def known_role(written: str) -> str | None:
    """The role that a word or code stands for: "" for a contributor with none, and None for an unknown word."""
    return _ROLES.get(_key(written))


def role_in(written: str) -> str:
    """An unknown role stays as it was written."""
    return written if (role := known_role(written)) is None else role
