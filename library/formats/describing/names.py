"""Telling people's names from the other short lines of a title page."""

import re

from library.formats.describing import cues

# Only common ones. A name that is not here is still known by its label, its rank or its place.
_COMMONEST_FAMILIES = "nguyễn trần lê phạm hoàng huỳnh phan vũ võ đặng bùi đỗ ngô dương đinh trịnh trương"
_FAMILIES = """
    bạch cao chu châu diệp giang hà hồ hứa khuất kiều la lâm lại lục lò lư lương lưu lý ma mai mạc nghiêm ninh nông phí
    phùng quách thạch thái triệu tô tôn tăng tạ tống vương âu đoàn đàm đào
"""
_GIVEN = """
    abdullah abdurrahman abidin adem adil adnan ahmet akif alev alexander ali alice alpay alper andrew anna anne anthony
    arda arzu asli aslihan asuman atakan atilla ayca aycan aydin ayfer ayhan aykut aylin aynur ayse aysegul aysel aysun
    ayten aziz bahadir bahar banu barbara baris basak basri batuhan bedri begum behcet bekir belgin bengu benjamin berat
    beril berk berkay berna berrin betul beyza bilal bilge birgul birol birsen bora bugra buket bulent burak burcu
    burhan busra cagatay cagdas cagla cagri cahit can canan caner cansu carlos catherine celal cem cemal cemil cengiz
    ceren cevat cevdet ceyda ceyhun charles chris christopher cigdem cihan cuneyt damla daniel david davut defne demet
    deniz derya didar didem dilan dilara dilek dilsad dogan dogukan durmus dursun duygu ebru ece ecem eda edward efe
    ekrem elcin elif elizabeth elvan emel emily emin emine emir emma emrah emre ender enes engin enver ercan ercument
    erdal erdem erdinc erdogan eren ergun erhan eric erkan erman erol ersin ertan ertugrul esat esen esin esma esra
    eylem eyup ezgi fadime fahri faruk fatih fatma fatos fazil fehmi ferda ferdi ferhat feride ferit fethi fevzi figen
    fikret filiz firat fuat fulya funda furkan fusun galip gamze george gizem gokce gokcen gokhan goksel gonca gonul
    gorkem gozde gul gulay gulcan gulden guler gulsah gulsen gulsum gurkan guven hacer hakan hale halil halit hamdi
    hamit hamza handan hande hanife hannah harun hasan hatice havva hayati hayri hayriye hazal helen henry hidayet
    hikmet hilal hilmi hulusi hulya huseyin husnu ibrahim idris ihsan ilayda ilhan ilker ilknur ilyas inci ipek irem
    irfan isa isil ismail ismet izzet james jane jennifer jessica john jonathan jose joseph julia kaan kadir kamil karen
    kazim kemal kenan kerem kerim kevin kevser kivanc koray kubra kursat lale latif laura levent leyla linda lisa lutfi
    mahir mahmut makbule margaret maria martin mary matthew mehmet mehtap melda melek melih melike melis meltem memduh
    menekse meral mert merve meryem mesut metehan metin michael mine mohammad mohammed muammer mucahit muge muhammad
    muhammed muhammet muharrem muhsin mujgan murat musa mustafa muzaffer naci nadir nagihan nail nalan nazan nazim nazli
    necati necip necla necmi nedim nejat nermin nese neslihan nesrin nevin nevzat nicholas nihal nihat nilufer niyazi
    nur nuran nuray nurcan nurdan nurettin nurgul nurhan nuri nursel nurten oguz oguzhan okan oktay olcay omer onur
    orhan osman oya ozan ozcan ozden ozer ozge ozgur ozkan ozlem patricia patrick paul pelin perihan pervin peter pinar
    rabia rachel rahime rahmi ramazan rasim rebecca recep remzi resul richard ridvan rifat riza robert rukiye saadet
    sabahattin sabri sadi sadik safak saffet sahin sait salih saliha samet sami samuel sanem sarah secil seda sedat
    seher selahattin selami selcen selcuk selda selen selim selin selma sema semih semiha semra sena senay senem senol
    serap serdar serhan serhat serife serkan serpil sertac seval sevda sevgi sevgul sevil sevim sevinc sevket seyma
    sezer sezgin sezin sibel simon sinan sinasi sinem soner songul stephen steven suat suheyla sukran sukru sule
    suleyman sultan sumeyye suna sureyya susan suzan taha tahir tahsin talat tamer taner tayfun taylan tekin temel
    tevfik thomas timur tolga tuba tugba tugce tulay tulin tuna tuncay tuncer turan turgay turgut turkan ufuk ugur ulku
    umit umut unal utku vahit vedat veli veysel vildan volkan william yahya yakup yalcin yasar yasemin yasin yavuz yeliz
    yesim yigit yildiray yilmaz yuksel yunus yusuf zafer zehra zekeriya zeki zerrin zeynep ziya zubeyde zuhal zumrut
"""
_GIVEN_NAMES = frozenset(_GIVEN.split())
# With their accents or wholly without: Trương is a family, and trường a school.
_COMMONEST, _VIETNAMESE_FAMILIES = (
    frozenset(f"{names} {cues.plain(names)}".split())
    for names in (_COMMONEST_FAMILIES, f"{_COMMONEST_FAMILIES} {_FAMILIES}")
)
_PARTICLES = {"al", "bin", "da", "de", "del", "della", "den", "der", "di", "dos", "du", "el", "la", "le", "van", "von"}
_WORD = re.compile(r"(?:[^\W\d_]++\.?[-'’]?)++")
_LONGEST_BYLINE = 1500
_ENGLISH = frozenset(("the", "to", "in", "on"))  # with their accents, these are Vietnamese names
_ASIDE = re.compile(r"\([^()]*(?:\)|$)|\[[^\]]*\]|\S+@\S+|https?://\S+|(?i:\b(?:orcid|mssv|msv)\b.*)")
_MARKS = "⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜᵈᵉᶠ*∗†‡§¶⋆✉#♠♣♦♥◊" + '!?"“”™®°'  # the last are what OCR makes of the others
_SEPARATOR = re.compile(rf"[,;&·•|\t\d{_MARKS}]+|\s[-–—/]\s|(?:^|\s)(?:and|AND|ve|VE|và|VÀ)(?:\s|$)")
_DEGREE = re.compile(
    r"(?:ph\.? ?d|m\.?d|m\.?sc?|b\.?sc?|mph|rn|jr|id|(?:senior |student )?member|fellow|ieee|[a-z])\.?"
)


def names_in(text: str, *, whole: bool = True) -> list[str]:
    """The names that make up a line, without ranks and marks. With `whole=False`, something else may follow them."""
    found = []
    if len(text) > _LONGEST_BYLINE:
        return []
    text = _ASIDE.sub(",", text)
    # "Ayşe KAYA Ali DEMİR", where only raised marks or a few spaces parted them.
    words = text.split(" ")
    for place in range(1, len(words) - 2):
        if words[place - 1].istitle() and words[place].isupper() and words[place].isalpha() and len(words[place]) > 1:
            words[place] += "," * words[place + 1].istitle()
    text = " ".join(words)
    for part in _SEPARATOR.split(text):
        part = part.strip(" :-–_…'’").lstrip(". ").removeprefix("O ")  # OCR's reading of an ORCID's icon
        plain = cues.plain(part) + " "
        if rank := cues.HONORIFIC.match(plain):
            part = part[rank.end() :]
        if (profession := cues.PROFESSION.match(cues.plain(part))) and _is_a_sure_name(part[profession.end() :]):
            part = part[profession.end() :]
        if not part.strip(".) ") or _DEGREE.fullmatch(cues.plain(part)):
            continue
        if _is_name(part := re.sub(r"(?<=\w\w) ?[.…]+$| [a-h]$", "", " ".join(part.split()))):
            found.append(part)
        elif whole or not found:
            return []
        else:
            break
    return found


def is_surely_a_name(name: str) -> bool:
    """Whether it has more of a name than its shape, which many a short title has too."""
    words, plain = name.split(), cues.plain(name).split()
    if words[0].lower() in _VIETNAMESE_FAMILIES and len(words) < 6 and max(map(len, plain)) < 7:
        return True
    has_initial = any(re.fullmatch(r"(?:[^\W\d]\.-?)+", word) for word in words[:-1])
    surname_in_capitals = words[0].istitle() and words[-1].isupper() and len(words[-1]) > 3
    return len(words) < 5 and (plain[0] in _GIVEN_NAMES or has_initial or surname_in_capitals)


def _is_a_sure_name(text: str) -> bool:
    return _is_name(text) and is_surely_a_name(text)


def has_a_common_family(name: str) -> bool:
    """Whether it opens with a Vietnamese family name that hardly any line of a title opens with."""
    return name.split()[0].lower() in _COMMONEST


def is_unlike_words(name: str, text: str) -> bool:
    """Whether a long text never has any of its words in small letters, as it would have those of a subtitle."""
    sample = text[:100_000]
    return len(sample) > 1500 and name.istitle() and not any(f" {word} " in sample for word in name.lower().split())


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
        and not re.search(r"\w{3}['’]\w{1,4}$", text)  # a Turkish suffix, or an English possessive
        and _ENGLISH.isdisjoint(text.lower().split())
        and not cues.NOT_OF_A_NAME.search(cues.plain(text))
    )
