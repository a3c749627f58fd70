"""The words by which Turkish, Vietnamese and English front matter names its parts.

Every pattern is for `plain` text: small letters without accents, so that it also fits capitals and most errors of OCR.
"""

import re

from classifier.languages import plain_form


class _Plain(dict[int, str]):
    def __missing__(self, code: int) -> str:
        self[code] = (plain_form(chr(code)) or " ")[0]
        return self[code]


_ALIKE = {" ": "\t", ":": "—", "-": "–−‐‑", "'": "‘’", "*": "⁰¹²³⁴⁵⁶⁷⁸⁹∗†‡§¶⋆"}
_PLAIN = _Plain({ord(sign): same for same, signs in _ALIKE.items() for sign in signs})


def plain(text: str) -> str:
    """Letter for letter, so that a match's place is also its place in the text."""
    return text.translate(_PLAIN)


def _any(phrases: str) -> str:
    """A pattern for one of these phrases, which commas and line ends part."""
    listed = sorted(filter(None, map(str.strip, re.split(r",(?!\d)|\n", phrases))), key=len, reverse=True)
    return f"(?:{'|'.join(listed)})"


def _label(phrases: str) -> re.Pattern[str]:
    """A label that stands alone, or before a colon or dash. Its value begins where the match ends."""
    translation = r"(?: ?/ ?[a-z ]{3,25}| ?\([a-z ]{1,25}\))?"
    mark = r"(?:[:.]+-*|(?<= )-+|-+(?= )|(?<=abstract)-+|(?<=ozet)-+|$)"  # not the hyphen of "Öz-yeterlik"
    return re.compile(rf"[\W\d]{{0,4}}{_any(phrases)}{translation}[ *\d]*{mark} *")


MONTH = _any("""jan(?:uary)?, feb(?:ruary)?, mar(?:ch)?, apr(?:il)?, may, june?, july?, aug(?:ust)?, sep(?:t|tember)?
    oct(?:ober)?, nov(?:ember)?, dec(?:ember)?, spring, summer, autumn, fall, winter
    ocak, subat, mart, nisan, mayis, haziran, temmuz, agustos, eylul, ekim, kasim, aralik, bahar, guz""")
PLACE = _any(r"""adana, afyon(?:karahisar)?, ankara, antalya, balikesir, bolu, bursa, canakkale, corum, denizli
    diyarbakir, edirne, elazig, erzincan, erzurum, eskisehir, gaziantep, gebze, hatay, isparta, istanbul, izmir
    kahramanmaras, karabuk, kars, kayseri, kirikkale, kocaeli, konya, kutahya, lefkosa, malatya, manisa, mersin
    mugla, nigde, rize, sakarya, samsun, sanliurfa, sivas, tekirdag, tokat, trabzon, zonguldak, turkiye, turkey
    ha ?noi, (?:(?:tp\.? ?|thanh pho )ho chi minh|ho chi minh city), tp\.? ?hcm, da nang, can tho, hai phong, da lat
    thai nguyen, nha trang, quy nhon, binh duong, dong nai, nghe an, thua thien hue, viet ?nam
    new york, united states, united kingdom, hong kong, los angeles, san francisco, san diego, new zealand, new delhi
    south africa, south korea, the netherlands, palo alto, mountain view, ann arbor, tel aviv, saudi arabia""")

ABSTRACT = _label(r"""abstract, a b s t r a c t, summary, s u m m a r y, structured abstract
    oz, o z, ozet, o z e t, kisa ozet, tez ozeti, turkce ozet, ingilizce ozet, proje ozeti
    tom tat, tom luoc
    tom tat (?:noi dung )?(?:luan van|luan an|khoa luan|do an|de tai|bai bao)(?: thac si| tien si| tot nghiep)?
    tom tat noi dung, abstract of (?:the )?(?:thesis|dissertation), resume, resumen, zusammenfassung""")
RUN_IN_ABSTRACT = re.compile(r"(?:abstract|ozet|tom tat) +")
KEYWORDS = re.compile(
    r"[\W\d]{0,3}"
    + _any("""key ?-?words(?: and phrases)?, key ?word(?= ?:), k e y w o r d s, index terms
    additional key words and phrases, anahtar (?:kelime|sozcuk|kavram|terim)(?:ler|lar|(?= ?:)), (?:cac )?tu ?khoa
    mots.cles, palabras clave""")
    + r"\b(?: ?/ ?key ?words)?(?P<mark> *[:.-]+)? *"
)
# The headings within a structured abstract.
ABSTRACT_PART = _label("""background, objectives?, aims?, purpose, methods?, methodology, materials? and methods?
    results, findings, conclusions?, amac, yontem, gerec ve yontem, bulgular, sonuc, muc tieu, phuong phap, ket qua
    ket luan""")
INTRODUCTION = re.compile(
    r"(?:(?:chapter|chuong|bolum) )?(?:(?:1|i|a)\W{1,3})?"
    + _any("introduction, i ntroduction, giris, dat van de, (?:loi |phan )?mo dau, gioi thieu(?: chung)?, tong quan")
    + r"[\W\d]*(?:\([a-z ]+\))?$"
)
# The headings of what comes before a work's own text, and after it.
FRONT_SECTION = re.compile(
    _any(r"""(?:table of )?contents, acknowledge?ments?, preface, foreword, dedication, declaration(?: of \w+)?
    list of(?: \w+){1,4}, abbreviations, executive summary, icindekiler, tesekkur(?:ler)?, on ?soz, sunus, ithaf
    (?:\w+ ){0,3}beyani?, (?:\w+ ){1,3}(?:listesi|dizini), (?:simgeler ve )?kisaltmalar, yonetici ozeti, ozgecmis
    (?:\w+ ){0,3}onayi?(?: sayfasi| formu)?, muc luc, loi cam (?:on|doan), loi noi dau, nhan xet cua(?: \w+){1,7}
    danh (?:muc|sach)(?: cac)? (?:bang|hinh|tu|chu|ky hieu|bieu|so do|thuat ngu|viet tat)(?: \w+){0,7}""")
    + r"\W*$"
)
REFERENCES = re.compile(
    r"(?:[\divx]{1,4}\W{1,2})?"
    + _any("""references, bibliography, works cited, literature cited, reference list, kaynaklar(?: dizini| listesi)?
    kaynakca, bibliyografya, (?:yararlanilan|faydalanilan) kaynaklar, (?:danh muc )?(?:cac )?tai lieu tham khao""")
    + r"\W*$"
)
# What follows an abstract or its keywords, and is no part of them.
AFTER_ABSTRACT = re.compile(
    r"\W{0,3}"
    + _any(r"""jel\b, msc\b, pacs\b, ams subject, (?:\d{4} )?mathematics subject, ccs concepts, categories and subject
    general terms, acm reference, bilim (?:dali )?kodu, science code, sayfa (?:adedi|sayisi), page number
    number of pages
    (?:tez )?danismani? ?:, (?:supervisor|advis[eo]r) ?:, juri ?:
    \d{4}.? +(?:[xvi]+ ?\+ ?)?\d+ (?:sayfa|pages?|s\.|p\.)
    copyright\W+(?:\d|by), doi\W+(?:10\.|http|number), digital object identifier, https?:, e-?(?:mail|posta)\w* ?:
    (?:received|accepted|submitted)(?: on)?[: ]+(?:\d|\w+ \d)
    gelis tarihi
    ngay nhan, corresponding author, sorumlu yazar, tac gia lien he, (?:how )?to cite, cite (?:this|as), citation ?:
    atif(?: icin)? ?[:/], trich dan ?:, article (?:info|history), makale (?:bilgi|gecmisi), thong tin (?:chung|bai bao)
    chi so phan loai, this is an open.access, permission to make, extended (?:abstract|summary), genisletilmis ozet""")
    + "|©"
)

TITLE_LABEL = _label("""title, (?:thesis|project|report) title, title of (?:the )?(?:thesis|dissertation|project), topic
    baslik, (?:tez|tezin|proje|projenin|odev|odevin) (?:adi|basligi|konusu), konu, (?:ten )?de tai
    ten (?:luan van|luan an), de tai (?:luan van|nghien cuu|khoa luan), chu de""")
AUTHOR_LABEL = _label(r"""by, authors?, author\(s\), (?:prepared|submitted|written|presented) by, students?(?: name)?
    candidate, name, (?:tezi |raporu )?hazirlayan(?:lar)?, yazar(?:lar|i)?, yazan, ogrenci(?:ler)?, sunan
    (?:ogrenci |ogrencinin |yazarin )?adi?(?: ve |[ -]+)soyadi?, (?:nhom )?tac gia(?: luan van| luan an)?
    ho (?:va )?ten
    (?:ho (?:va )?ten |ten |nhom )?(?:sinh vien|hoc vien|nghien cuu sinh|sv|hv|ncs)(?: cao hoc)?(?: thuc hien)?, svth
    hvth, (?:nguoi|nhom) thuc hien, thuc hien, chu nhiem de tai, bien soan, thanh vien(?: nhom)?""")
RUN_IN_AUTHOR = re.compile(r"(?:(?:prepared|submitted|written|presented) )?by +")
ADVISER_LABEL = _label(r"""
    (?:(?:thesis|dissertation|project|academic|main|first|second) )?(?:co-? ?)?(?:supervisor|advis[eo]r)\(?s?\)?
    (?:supervised|advised) by, under the (?:supervision|guidance|direction) of, instructor
    (?:(?:tez|proje|ikinci|ortak|es|birinci|ii)[ .-]*){0,2}danisman(?:i|lar|lari)?(?: ogretim uyesi)?
    (?:tez )?yoneticisi
    tezi yoneten
    (?:(?:nguoi|giao vien|giang vien|can bo|tap the|thay|gv) )?(?:dong )?huong dan(?: khoa hoc| chinh| phu)?, gvhd
    cbhd, nguoi hdkh, hdkh""")
# People who are named on a cover, but neither wrote nor supervised the work.
OTHERS_LABEL = _label(r"""(?:tez )?juri(?:si)?(?: uyeleri| uyesi| baskani)?, uye, baskan, enstitu muduru, examiners?
    reviewers?, (?:thesis |examining |doctoral )?committee(?: members| in charge)?, approved by, submitted to, chair
    dean, to, phan bien, (?:giao vien|giang vien|can bo|nguoi) (?:cham )?phan bien, gvpb, chu tich(?: hoi dong)?
    kinh gui""")
EDITOR_LABEL = _label(
    "editors?, edited by, editor(?:ler)?, (?:yayina|yayima) hazirlayan(?:lar)?, derleyen(?:ler)?, chu bien"
)
TRANSLATOR_LABEL = _label("translators?, translated by, ceviren(?:ler)?, ceviri, nguoi dich, dich gia, bien dich")
OTHER_LABEL = _label(r"""(?:chuyen )?nganh(?: hoc| dao tao)?, ma (?:so|nganh)(?: sinh vien| hoc vien| chuyen nganh)?
    mssv, msv, so, lop, khoa, nien khoa, he, mon(?: hoc)?, hoc phan, (?:ogrenci )?(?:no|numarasi), ana ?bilim dali
    bilim dali, programi?, bolumu?, ders(?:in adi)?, tarih, sayi, major, student (?:id|number), date, course, programme
    department""")

_TURKISH_BODY = _any("""universitesi, enstitusu, fakultesi, yuksekokulu, bolumu, (?:ana ?)?(?:bilim|sanat) dali
    programi, bakanligi, baskanligi, mudurlugu, rektorlugu, akademisi, hastanesi, klinigi
    arastirma (?:ve uygulama )?merkezi""")
# A whole line that names the body which a work comes from.
BODY = re.compile(
    rf"t\.? ?c\.?$|turkiye cumhuriyeti$|(?:\S+ ){{0,8}}{_TURKISH_BODY}\W*$|(?:the )?republic of \w+$"
    r"|(?:truong (?:dai hoc|dh|cao dang)|dai hoc|hoc vien|vien (?:han lam|nghien cuu|khoa hoc|cong nghe|dao tao)|bo mon"
    r"|bo (?:giao duc|y te|quoc phong|cong an|tu phap|tai chinh|nong nghiep|van hoa|cong thuong|xay dung|thong tin"
    r"|noi vu)"
    r"|khoa (?!luan|hoc)|va dao tao$|cong hoa xa hoi|doc lap\W+tu do|uy ban nhan dan|ubnd)"
    r"|(?:the )?(?:graduate )?(?:department|faculty|school|college|institute|ministry|division|university) (?:of|for) "
    r"|(?:(?!(?:at|in|on|for|among) )\S+ ){0,5}(?:university|institute of technology|graduate school|college"
    r"|department)(?:\W*$|,| of )"
)
UNIVERSITY = re.compile(
    r"universit|^(?:truong )?(?:dai hoc|dh) |^hoc vien \w+ \w+|(?:institute of technology|teknoloji enstitusu"
    r"|akademisi)"
)
# Words that no person's name has.
NOT_OF_A_NAME = re.compile(
    r"\b"
    + _any(r"""universi\w*, institu\w*, enstitu\w*, fakulte\w*, facult\w*, depart\w*, dept, school, college
    cent(?:er|re)
    laborator\w*, labs?, research\w*, group, inc, ltd, corp\w*, company, press, hospital, hastane\w*, street, avenue
    road
    sciences?, engineering, technolog\w*, comput\w*, systems?, studies, academy, society, association, foundation
    division, ministry, national, international, journal, review, report, thesis, dissertation, project, article
    paper, chapter, volume, edition, version, draft, final, annual, abstract, summary, introduction, keywords
    contents, access, author\w*
    member, fellow, ieee, student, doctor, master, bachelor, degree, philosophy, analysis, management, education
    learning, of, for, with, from, editors?, supervisor, advis[eo]r, received
    published, online, bolum\w*, anabilim, bilim\w*, dali, program\w*, muhendis\w*, tezi?, lisans, doktora, proje\w*
    rapor\w*, dergi\w*, ile, makale\w*, arastirma\w*, bakanlig\w*, mudurlug\w*, merkezi, yayin\w*, okulu, lisesi
    egitim\w*, ogret\w*, ogrenci\w*, danisman\w*, ozet, giris, icin, uzerine, ornegi, inceleme\w*, analizi, etkisi
    klinig\w*, \w{3}\w+l[ae]ri(?:n[a-z]+)?
    imza, baski, sistem\w*, yonetim\w*, dai hoc, hoc vien, benh vien, trung tam, bo mon, luan (?:van|an)
    khoa (?:luan|hoc), donemi, yariyili, bao cao, tap chi, cong (?:ty|nghe)
    thanh pho, nghien cuu, tom tat, sinh vien, huong dan, chuyen nganh, ky thuat, kinh te, quan (?:ly|tri)
    giao (?:duc|trinh), thong tin, de tai, xuat ban, ung dung, he thong, ma so, tot nghiep, va, cua""")
    + rf"\b|^{PLACE}$|^{MONTH}$"
)
HONORIFIC = re.compile(
    r"(?:"
    + _any(r"""prof, professor, dr, doc, docent, yrd, yard, assoc, associate, asst, assist, assistant, ogr, ogretim
    uyesi, gor, gorevlisi, ars, aras(?=\.), uzm, okt, muh, av, dt, op, ecz, mr, mrs, ms, ph\.? ?d, m\.? ?sc, ing
    habil, ir(?=\.), sir, gs, pgs, ts, tskh, ths, th\.s, ks, cn, bs, bsck ?(?:i+|\d), ck(?:i+|\d), ds, ncs, gvc, gv
    ngut, ngnd, thac s[iy], tien s[iy], giao su, pho giao su""")
    + r"(?:[.:] *|[, ]+))+"
)
# Older Turkish covers put it before a name. It may begin a title too, so it proves no name.
PROFESSION = re.compile(
    r"(?:\w+(?:\. ?| )){0,3}"
    + _any("""muh, muhendisi?, mimari?, hekimi?, tabibi, plancisi, ogretmeni, baskani, biyolog, kimyager, fizikci
    hemsire, diyetisyen, fizyoterapist, fzt, psikolog, eczaci, avukat, arkeolog""")
    + r"(?:\. ?| )"
)
# Ranks that no student has. A physician who writes a thesis is a "Dr." already.
SENIOR = re.compile(r"\b(?:prof|professor|doc|ogr|gs|pgs|ts)\b")

# What kind of work it is, the more exact first.
_DISSERTATION = r"(?:thesis|dissertation)"
THESES = {
    "doctoral thesis": _any(rf"""doktora tezi, sanatta yeterlik, luan an (?:pho )?tien s[iy], degree of doctor
        (?:doctoral|ph\.? ?d\.?) {_DISSERTATION}, doctor of (?:philosophy|education|science)"""),
    "master's thesis": _any(rf"""yuksek lisans (?:tezi|(?:donem |bitirme )?projesi), degree of master
        luan van (?:tot nghiep )?(?:thac s[iy]|cao hoc), (?:master'?s?|m\.? ?sc?\.?|m\.?a\.?) {_DISSERTATION}
        master of (?:science|arts|engineering|philosophy), degree of m\.?(?:sc|a|phil|eng)\b
        m\.?a\.? (?:minor |combined )(?:program(?:me)? )?thesis"""),
    "bachelor's thesis": _any(rf"""(?:lisans|bitirme|mezuniyet) (?:tezi|projesi|calismasi|odevi), degree of bachelor
        (?:khoa luan|do an|luan van) tot nghiep, bachelor of (?:science|arts|engineering), graduation (?:project|thesis)
        (?:bachelor'?s?|b\.? ?sc?\.?|undergraduate|honou?rs|senior) {_DISSERTATION}"""),
    "thesis": _any(rf"""uzmanlik tezi, ^(?:tom tat )?(?:luan van|luan an|khoa luan)\b
        ^degree project in, ^(?:an? )?{_DISSERTATION}(?:$| submitted| presented)"""),
}
REPORT = re.compile(r"^bao cao\b|\braporu?\W*$|^report\b|\breport(?:\W*$| no\b| \d)|\bworking paper\b")
# A whole line that says what the work is, and so is not its title.
KIND = re.compile(
    r"\W*"
    + _any(r"""(?:tom tat |bao cao |de cuong )?(?:luan van|luan an|khoa luan|do an|tieu luan|bai tap lon)\b.*
    giao trinh, bao cao(?: (?:thuc tap|mon hoc|bai tap|tong ket|cuoi k[iy]|chuyen de|tot nghiep|de tai)(?: \w+){0,8})?
    tot nghiep(?: dai hoc| cu nhan| ky su)?, (?:ky su|cu nhan|thac s[iy]|tien s[iy]) nganh .*
    bai (?:bao )?nghien cuu, nghien cuu(?: y hoc| khoa hoc|\W+trao doi), yuksek lisans, doktora, her hakki saklidir
    (?:\S+ ){0,6}(?:lisans|doktora|uzmanlik|yeterlik|bitirme|mezuniyet|donem) (?:tezi|projesi|calismasi|odevi)
    (?:\S+ ){0,6}(?:bitirme|donem) (?:projesi|calismasi) raporu
    (?:ozgun |orijinal )?(?:arastirma|derleme|olgu sunumu)(?: makalesi?)?(?: ?[/|(-].*)?
    (?:an? |this )?(?:\S+ ){0,3}(?:thesis|dissertation)(?: (?:is )?(?:submitted|presented|in|for|proposal)\b.*)?
    (?:submitted|presented) (?:to|in|for|as) .*, .*\b(?:partial ful+fil+ment|requirements for the|for the degree)\b.*
    the degree of (?:doctor|master|bachelor).*, (?:doctor|master|bachelor) of \w+(?: \w+){0,6}, graduation project
    (?:technical|final|research) report(?: no\.?)?(?: \S*\d\S*)?, article, review, open access, preprint, draft
    (?:(?:original|research|review|regular|full.length|short|case) ){1,2}(?:article|paper|report|communication|research)
    (?:\S+ ){0,4}(?:working|discussion) paper(?: series)?(?: no\.?)?(?: \S*\d\S*)?, degree project in .*
    article in press, accepted manuscript, all rights reserved""")
    + r"\W*$"
)
JOURNAL = re.compile(
    r"\b"
    + _any(r"""journal, dergisi, mecmuasi, tap chi, chuyen san, transactions on, annals of, bulletin, e?-?issn
    (?:vol|volume|cilt|tap|sayi|issue)\W{0,2}\d, so \d+\W+(?:thang )?(?:\d\d?\W)?(?:19|20)\d\d
    \d{1,3} ?\(\d{1,4}\)\W+\d+, (?:19|20)\d\d\W \d{1,3}\W \d+""")
)
CONFERENCE = re.compile(
    r"\b(?:proceedings of|conference|symposium|workshop on|bildiri(?:ler|leri)|kongresi|konferansi|sempozyumu|ky yeu"
    r"|hoi (?:thao|nghi))\b"
)
ADDRESS = re.compile(
    r"@|https?:|www\.|\borcid\b|\bdoi\W+10\.|\bisbn\b|\barxiv:|©|\bcopyright\W+\d|homepage|available (?:online )?at"
    r"|sciencedirect"
)
# A whole line such as "Ankara, Haziran 2019", "HÀ NỘI - NĂM 2020" or "12 May 2012".
DATE_LINE = re.compile(
    rf"\W*(?P<before>(?:[a-z]++\W++){{0,5}}?)(?:(?:{MONTH}|ngay|thang|nam|\d\d?(?:st|nd|rd|th)?)\W++){{0,6}}"
    r"(?:20\d\d ?[-/] ?(?=20\d\d [a-z]))?(?P<year>(?:1[89]|20)\d\d)(?P<after>(?:\W++[a-z]++){0,3})\W*$"
)
