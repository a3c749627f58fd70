"""Telling people's names from the other short lines of a title page."""

import re

from library.formats.describing import cues

_VIETNAMESE_FAMILIES = frozenset(
    """nguyen tran le pham hoang huynh phan vu vo dang bui do ho ngo duong ly dinh dao doan trinh truong lam mai ha cao
    luong luu ta to thai chu chau kieu quach vuong phung la lai luc mac nghiem ninh nong ong tang thach ton tong trieu
    van vi diep giang khuat lu ma tu dam bach au lo leng""".split()
)
_GIVEN_NAMES = frozenset(
    """abdullah abdurrahman adem ahmet ali alper arda arzu asli aslihan asuman ayca aydin ayhan aylin aysegul ayse aysel aysun
    aziz bahar banu baris basak batuhan bekir belgin berk berna betul beyza bilal bilge birol buket burak burcu busra bulent
    can canan cansu cem cemal cemil cengiz ceren ceyda cigdem cihan damla deniz derya didem dilara dilek duygu ebru ece eda
    ekrem elif emel emin emine emrah emre enes engin ercan erdal erdem eren erhan erkan erol ersin esin esma esra ezgi fadime
    faruk fatih fatma ferhat feride fikret filiz funda furkan gamze gizem gokce gokhan gonul gul gulay gulsen gulsum hacer
    hakan hale halil halit hamza handan hande harun hasan hatice havva hilal hulya huseyin ibrahim ihsan ilhan ilker ilknur
    ipek irem isa ismail ismet kaan kadir kemal kenan kerem kubra levent leyla mahmut mehmet melek melih melike meltem meral
    mert merve meryem mesut metin mine muhammed muhammet murat musa mustafa naci nazli necati nermin neslihan nihal nihat
    nilufer nur nuray nurcan nuri oguz oguzhan okan omer onur orhan osman oya ozan ozge ozgur ozkan ozlem pelin pinar rabia
    ramazan recep sabri sadik salih seda sedat selcuk selim selin selma sema semih semra sena senay serap serdar serhat serkan
    serpil sevda sevgi sevil sevim seyma sibel sinan sinem songul suat sukru sule suleyman sumeyye tamer taner tolga tuba
    tugba tugce tulay tuncay turgut ufuk ugur umit umut veli volkan yakup yasar yasemin yasin yavuz yesim yigit yilmaz yunus
    yusuf zafer zehra zeki zeynep
    alexander alice andrew anna anne anthony barbara benjamin carlos catherine charles chris christopher daniel david edward
    elizabeth emily emma eric george hannah helen henry james jane jennifer jessica john jonathan jose joseph julia karen
    kevin laura linda lisa margaret maria martin mary matthew michael mohammad mohammed muhammad nicholas patricia patrick
    paul peter rachel rebecca richard robert samuel sarah simon stephen steven susan thomas william""".split()
)
_PARTICLES = frozenset("al bin da de del della den der di dos du el la le ten ter van von y".split())
_WORD = re.compile(r"(?:[^\W\d_]+\.?[-'’]?)+")
_ASIDE = re.compile(r"\([^()]*(?:\)|$)|\[[^\]]*\]|\S+@\S+|https?://\S+|(?i:\b(?:orcid|mssv|msv)\b.*)")
_MARKS = "⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜᵈᵉᶠ*∗†‡§¶⋆✉#♠♣♦♥◊"
_SEPARATOR = re.compile(rf"[,;&·•|\t\d{_MARKS}]+|\s[-–—/]\s|(?:^|\s)(?:and|AND|ve|VE|và|VÀ)(?:\s|$)")
_DEGREE = re.compile(r"(?:ph\.? ?d|m\.?d|m\.?sc?|b\.?sc?|mph|rn|jr|id|(?:senior |student )?member|fellow|ieee|[a-z])\.?")


def names_in(text: str, *, whole: bool = True) -> list[str]:
    """The names that make up a line, without ranks and marks. With `whole=False`, something else may follow them."""
    found = []
    text = _ASIDE.sub(",", text)
    for part in _SEPARATOR.split(text):
        part = part.strip(" :-–_…").lstrip(". ")
        plain = cues.plain(part) + " "
        if rank := cues.HONORIFIC.match(plain):
            part = part[rank.end() :]
        if not part.strip(".) ") or _DEGREE.fullmatch(cues.plain(part)):
            continue
        if _is_name(part := re.sub(r"(?<=\w\w)\.+$| [a-h]$", "", " ".join(part.split()))):
            found.append(part)
        elif whole or not found:
            return []
        else:
            break
    return found


def is_surely_a_name(name: str) -> bool:
    """Whether it has more of a name than its shape, which many a short title has too."""
    words, plain = name.split(), cues.plain(name).split()
    if plain[0] in _VIETNAMESE_FAMILIES and len(words) < 6 and max(map(len, plain)) < 7:
        return True
    has_initial = any(re.fullmatch(r"(?:[^\W\d]\.-?)+", word) for word in words[:-1])
    surname_in_capitals = words[0].istitle() and words[-1].isupper() and len(words[-1]) > 3
    return len(words) < 5 and (plain[0] in _GIVEN_NAMES or has_initial or surname_in_capitals)


def has_rank(text: str) -> bool:
    return bool(cues.HONORIFIC.match(cues.plain(text).lstrip("0123456789.-:) ")))


def _is_name(text: str) -> bool:
    words = text.split()
    return (
        2 <= len(words) <= 5
        and len(text) <= 45
        and all(_WORD.fullmatch(word) and (word[0].isupper() or word in _PARTICLES) for word in words)
        and any(len(word.strip(".")) > 1 and word[0].isupper() for word in words)
        and words[-1][0].isupper()
        and not cues.NOT_OF_A_NAME.search(cues.plain(text))
    )
