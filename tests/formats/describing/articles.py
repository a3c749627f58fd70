"""Model-written first pages of articles and of papers that are none, with what each says. Their people are made up."""

from tests.formats.describing.prose import ABSTRACT, METIN, OZET, TEXT, TOM_TAT, VAN_BAN

SAMPLES = {}


def sample(name, source, **expected):
    SAMPLES[name] = source, expected


sample(
    "en-masthead-and-side-column",
    f"""^|Field Water Research 212 (2019) 1998–2011
8|Contents lists available at the publisher's site
16|Field Water Research
8|journal homepage: www.example.org/fwr

14l|Deficit irrigation of winter wheat on the loess plateau: A two-year trial
11l|Wenjie Luo¹*, Marit Solheim², Kwabena Adjei¹
7l|¹ College of Agronomy, Northwest University, Yangling 712100, China
7l|² Norwegian Crop Centre, Oslo, Norway

9l|A R T I C L E I N F O>>A B S T R A C T
8l|Keywords: Wheat; Deficit irrigation; Soil moisture>>{ABSTRACT}

9bl|1. Introduction
9l|{TEXT}
_l|https://doi.org/10.5555/j.fwr.2018.09.014
_l|Received 3 May 2017; Accepted 9 September 2018""",
    title="Deficit irrigation of winter wheat on the loess plateau: A two-year trial",
    authors=["Wenjie Luo", "Marit Solheim", "Kwabena Adjei"],
    date="2019",
    type="article",
    identifiers=["10.5555/j.fwr.2018.09.014"],
    abstract=ABSTRACT,
    author_keywords=["Wheat", "Deficit irrigation", "Soil moisture"],
)
sample(
    "en-run-in-headings",
    f"""^l|TRANSACTIONS ON SENSING, VOL. 31, NO. 4, APRIL 2020
22|Estimating Soil Moisture From Radar Echoes
11|Priya Raghunathan, Member, IEEE, Jens van der Molen, and Li Na, Senior Member, IEEE

9bl|Abstract—{ABSTRACT}
9bl|Index Terms—Radar, soil moisture, remote sensing.

10|I. INTRODUCTION
10l|{TEXT}
_l|Manuscript received June 2, 2018; revised May 1, 2019.
_l|Digital Object Identifier 10.5555/TS.2019.2931234""",
    title="Estimating Soil Moisture From Radar Echoes",
    authors=["Priya Raghunathan", "Jens van der Molen", "Li Na"],
    date="2020",
    type="article",
    identifiers=["10.5555/TS.2019.2931234"],
    abstract=ABSTRACT,
    author_keywords=["Radar", "soil moisture", "remote sensing"],
)
sample(
    "en-authors-in-a-grid",
    f"""17b|Sparse Models of Crop Growth

Yusra Haddad>>Piet Brouwer
Carnegie Mellon>>Bell Telephone
Pittsburgh, Pennsylvania>>Murray Hill
yusra@example.org>>piet@example.org

Ngozi Eze>>Taro Kimura
ngozi@example.org>>taro@example.org

b|Abstract
10l|{ABSTRACT}

bl|1 Introduction
10l|{TEXT}
_l|Proceedings of the 12th Conference on Farm Computing, pages 2011–2019,
_l|Lisbon, Portugal, 17-21 September 2015.""",
    title="Sparse Models of Crop Growth",
    authors=["Yusra Haddad", "Piet Brouwer", "Ngozi Eze", "Taro Kimura"],
    date="2015",
    type="conference paper",
    abstract=ABSTRACT,
)
sample(
    "en-abstract-without-heading",
    f"""9l|RESEARCH ARTICLE
18l|When should a farmer irrigate?
10bl|Halima Bello and Sven Ekdahl
8l|Department of Soil Science, Uppsala University, Sweden

9l|{ABSTRACT}

9l|Keywords Irrigation · Wheat · Yield

11bl|Introduction
10l|{TEXT}
_l|Received: 2 March 2021 / Accepted: 20 December 2021 / Published online: 4 January 2022""",
    title="When should a farmer irrigate?",
    authors=["Halima Bello", "Sven Ekdahl"],
    date="2022",
    type="article",
    abstract=ABSTRACT,
    author_keywords=["Irrigation", "Wheat", "Yield"],
)
sample(
    "en-preprint-without-a-year",
    f"""17|A note on irrigation schedules

J. R. Mbeki and A. Lindgren

10b|Abstract
10l|{ABSTRACT}

14bl|1 The problem
11l|{TEXT}
11l|See https://doi.org/10.5555/another.work for the data of the year 2004 that we use here.""",
    title="A note on irrigation schedules",
    authors=["J. R. Mbeki", "A. Lindgren"],
    abstract=ABSTRACT,
)
sample(
    "tr-english-first",
    f"""18b|Bozkır Tarım Dergisi
9|Cilt: 12 Sayı: 3 Yıl: 2022 ISSN: 1999-2015
9|DOI: 10.5555/btd.1034567

13b|The Effect of Irrigation on the Yield of Wheat

10|Gülşah AKSOY¹* Tuncer BİLGİÇ²
8|¹ Harran Üniversitesi, Ziraat Fakültesi, Şanlıurfa

9bl|Abstract
9l|{ABSTRACT}
9l|Keywords: Wheat, Irrigation

13b|Sulamanın Buğday Verimine Etkisi

9bl|Öz
9l|{OZET}
9l|Anahtar Kelimeler: Buğday, Sulama
_l|Geliş Tarihi: 04.11.2020 Kabul Tarihi: 12.12.2021
---
11bl|Giriş
11l|{METIN}
11l|{METIN}""",
    title="Sulamanın Buğday Verimine Etkisi",
    authors=["Gülşah AKSOY", "Tuncer BİLGİÇ"],
    date="2022",
    type="article",
    identifiers=["10.5555/btd.1034567"],
    abstract=OZET,
    author_keywords=["Buğday", "Sulama"],
    other_titles=["The Effect of Irrigation on the Yield of Wheat"],
    other_abstracts=[ABSTRACT],
)
sample(
    "tr-abstracts-side-by-side",
    f"""^|Uludağ Üniversitesi Ziraat Fakültesi Dergisi, 2015, 29(2), 45-58
b|MERALARDA OTLATMA BASKISI VE TOPRAK SIKIŞMASI*
b|GRAZING PRESSURE AND SOIL COMPACTION IN PASTURES

11b|Yrd. Doç. Dr. Kıvanç ERSÖZ**
9|Uludağ Üniversitesi Ziraat Fakültesi
11b|Arş. Gör. Tülin OKUR***
9|Ege Üniversitesi Ziraat Fakültesi

9b|ÖZET>>ABSTRACT
9l|{OZET}>>{ABSTRACT}
9l|Anahtar Sözcükler: Mera, otlatma>>Key Words: Pasture, grazing

_l|* Bu makale, ikinci yazarın 2012 yılında kabul edilen yüksek lisans tezinden üretilmiştir.
---
11bl|1. GİRİŞ
11l|{METIN}
11l|{METIN}""",
    title="MERALARDA OTLATMA BASKISI VE TOPRAK SIKIŞMASI",
    authors=["Kıvanç ERSÖZ", "Tülin OKUR"],
    date="2015",
    type="article",
    abstract=OZET,
    author_keywords=["Mera", "otlatma"],
    other_titles=["GRAZING PRESSURE AND SOIL COMPACTION IN PASTURES"],
    other_abstracts=[ABSTRACT],
)
sample(
    "tr-all-in-the-size-of-the-text",
    f"""^l|Tarla Araşt. Derg. 14 (1): 33-40, 2006
10b|Kıraç Koşullarda Nohut Çeşitlerinin Verim Özellikleri

10|Ruhi Çetinkaya, Nazan Erbil

10l|ÖZET: {OZET}
10l|Anahtar kelimeler: Nohut, çeşit, verim

10b|Yield Characteristics of Chickpea Varieties in Dry Conditions

10l|ABSTRACT: {ABSTRACT}
10l|Key words: Chickpea, variety, yield

10bl|GİRİŞ
10l|{METIN}
10l|{METIN}""",
    title="Kıraç Koşullarda Nohut Çeşitlerinin Verim Özellikleri",
    authors=["Ruhi Çetinkaya", "Nazan Erbil"],
    date="2006",
    type="article",
    abstract=OZET,
    author_keywords=["Nohut", "çeşit", "verim"],
    other_titles=["Yield Characteristics of Chickpea Varieties in Dry Conditions"],
    other_abstracts=[ABSTRACT],
)
sample(
    "vi-after-another-article",
    f"""^b|TẠP CHÍ NÔNG HỌC - TẬP 41 - SỐ 2 - 2021
9bl|TÀI LIỆU THAM KHẢO
9l|1. Brown J. (2015). Water and rice in the delta. Journal of Rice, 12(3), 45-50. doi:10.5555/rice.2015.3
9l|2. Lê Văn Tám (2017). Kỹ thuật tưới cho lúa ở vùng đất phèn. Nhà xuất bản Nông nghiệp, Hà Nội.


13b|ẢNH HƯỞNG CỦA CHẾ ĐỘ TƯỚI ĐẾN NĂNG SUẤT LÚA
13b|TẠI TỈNH AN GIANG

11b|Thạch Sô Phan¹, Lư Thị Ánh Tuyết²

11bl|TÓM TẮT
9l|{TOM_TAT}
9l|Từ khóa: lúa, tưới ngập khô xen kẽ

11bl|SUMMARY
10b|EFFECT OF IRRIGATION ON THE YIELD OF RICE IN AN GIANG
9l|{ABSTRACT}

11bl|I. ĐẶT VẤN ĐỀ
10l|{VAN_BAN}""",
    title="ẢNH HƯỞNG CỦA CHẾ ĐỘ TƯỚI ĐẾN NĂNG SUẤT LÚA TẠI TỈNH AN GIANG",
    authors=["Thạch Sô Phan", "Lư Thị Ánh Tuyết"],
    date="2021",
    type="article",
    abstract=TOM_TAT,
    author_keywords=["lúa", "tưới ngập khô xen kẽ"],
    other_titles=["EFFECT OF IRRIGATION ON THE YIELD OF RICE IN AN GIANG"],
    other_abstracts=[ABSTRACT],
)
sample(
    "vi-english-abstract-first",
    f"""^l|Tạp chí Khoa học Trường Đại học Cần Thơ>>Số 52, Phần B (2017): 31-39
9l|DOI:10.5555/ctu.jvn.2017.121

13bl|HIỆU QUẢ CỦA PHÂN HỮU CƠ TRÊN ĐẤT PHÈN

11l|Danh Út Nhỏ và Trương Hoài Phong
10l|Khoa Nông nghiệp, Trường Đại học Cần Thơ

10bl|Thông tin chung:>>ABSTRACT
10l|Ngày nhận bài: 05/12/2016>>{ABSTRACT}
10bl|Từ khóa:>>TÓM TẮT
10l|Đất phèn, phân hữu cơ>>{TOM_TAT}

9l|Trích dẫn: Danh Út Nhỏ và Trương Hoài Phong, 2017. Hiệu quả của phân hữu cơ trên đất phèn.
---
10bl|1 GIỚI THIỆU
10l|{VAN_BAN}
10l|{VAN_BAN}""",
    title="HIỆU QUẢ CỦA PHÂN HỮU CƠ TRÊN ĐẤT PHÈN",
    authors=["Danh Út Nhỏ", "Trương Hoài Phong"],
    date="2017",
    type="article",
    identifiers=["10.5555/ctu.jvn.2017.121"],
    abstract=TOM_TAT,
    author_keywords=["Đất phèn", "phân hữu cơ"],
    other_abstracts=[ABSTRACT],
)
sample(
    "vi-ranks-and-a-section-name",
    f"""^l|NGHIÊN CỨU - TRAO ĐỔI
20b|Tín dụng xanh cho nông nghiệp ở Đồng bằng sông Cửu Long

10b|PGS.TS. Vương Đình Khôi - ThS. Lại Thu Trà
10|Học viện Ngân hàng

10l|Tóm tắt: {TOM_TAT}
10l|Từ khóa: Tín dụng xanh; nông nghiệp; Đồng bằng sông Cửu Long.

10bl|1. Mở đầu
10l|{VAN_BAN}
_l|Số 8 - Tháng 4/2020""",
    title="Tín dụng xanh cho nông nghiệp ở Đồng bằng sông Cửu Long",
    authors=["Vương Đình Khôi", "Lại Thu Trà"],
    date="2020",
    type="article",
    abstract=TOM_TAT,
    author_keywords=["Tín dụng xanh", "nông nghiệp", "Đồng bằng sông Cửu Long"],
)
sample("only-running-text", f"l|{TEXT}\n\nl|{TEXT}")
sample(
    "letter",
    f"""l|Harriet Vance
l|14 Mill Lane
l|Norwich

l|Dear Mr Okonkwo,

l|{TEXT}

l|Yours sincerely,
l|Harriet Vance""",
)
sample(
    "news",
    f"""18bl|Kuraklık Buğday Rekoltesini Düşürdü
bl|Çiftçi Destek Bekliyor
l|{METIN}""",
    title="Kuraklık Buğday Rekoltesini Düşürdü",
)
sample(
    "minutes",
    f"""16b|Minutes of the Library Committee

l|Present: Alice Marsh, Robert Quill, Helen Tate

bl|Matters Arising
l|{TEXT}""",
    title="Minutes of the Library Committee",
)
sample(
    "vi-official-letter",
    f"""b|ỦY BAN NHÂN DÂN>>CỘNG HÒA XÃ HỘI CHỦ NGHĨA VIỆT NAM
b|TỈNH LONG AN>>Độc lập - Tự do - Hạnh phúc
Số: 215/KH-UBND>>Long An, ngày 12 tháng 3 năm 2020

14b|KẾ HOẠCH
14b|Phòng chống hạn mặn trong mùa khô

14l|{VAN_BAN}""",
    title="KẾ HOẠCH Phòng chống hạn mặn trong mùa khô",
    date="2020",
)
sample(
    "tr-citation-above-the-title",
    f"""9l|Eğitimde Kuram Dergisi, 2020, 16(2), 120-134>>Araştırma Makalesi / Research Article
8l|Atıf için: Karaca, Z. ve Ünsal, B. (2020). Uzaktan eğitimde öğretmen görüşleri. 16(2), 120-134.

14b|Uzaktan Eğitimde Öğretmen Görüşleri
11|(Teachers' Views of Distance Education)

11b|Zerda Karaca¹>>Barkın Ünsal²

8|Makale Geçmişi: Alındı 3 Mart 2019; Kabul edildi 9 Aralık 2019

9l|Öz
9l|{OZET}
9l|Anahtar Sözcükler
9l|uzaktan eğitim • öğretmen • görüş
---
11b|Giriş
11l|{METIN}
11l|{METIN}""",
    title="Uzaktan Eğitimde Öğretmen Görüşleri",
    authors=["Zerda Karaca", "Barkın Ünsal"],
    date="2020",
    type="article",
    abstract=OZET,
    author_keywords=["uzaktan eğitim", "öğretmen", "görüş"],
    other_titles=["Teachers' Views of Distance Education"],
)
sample(
    "tr-author-above-the-title",
    f"""10l|Türkiyat Mecmuası, c. 24/Güz, 2014

11l|Sırrı YÜKSELEN*

13b|DİVAN ŞİİRİNDE SU İMGESİ

9b|ÖZET
9l|{OZET}
9l|Anahtar Kelimeler: Divan şiiri, su, imge.

11l|{METIN}""",
    title="DİVAN ŞİİRİNDE SU İMGESİ",
    authors=["Sırrı YÜKSELEN"],
    date="2014",
    type="article",
    abstract=OZET,
    author_keywords=["Divan şiiri", "su", "imge"],
)
sample(
    "vi-english-title-with-its-authors",
    f"""9l|TNU Journal of Science and Technology>>226(08): 101 - 108

11bl|EFFECT OF IRRIGATION ON THE YIELD OF RICE

10bl|Luc Van Hieu*, Ma Thi Nhung
9l|TNU - University of Agriculture and Forestry

9bl|ABSTRACT
9l|{ABSTRACT}

11bl|ẢNH HƯỞNG CỦA TƯỚI NƯỚC ĐẾN NĂNG SUẤT LÚA

10bl|Lục Văn Hiếu*, Ma Thị Nhung
9l|Trường Đại học Nông Lâm - ĐH Thái Nguyên

9bl|TÓM TẮT
9l|{TOM_TAT}

9l|Ngày nhận bài: 12/11/2020
9l|Ngày đăng: 31/5/2021
---
11bl|1. Giới thiệu
11l|{VAN_BAN}
11l|{VAN_BAN}""",
    title="ẢNH HƯỞNG CỦA TƯỚI NƯỚC ĐẾN NĂNG SUẤT LÚA",
    authors=["Lục Văn Hiếu", "Ma Thị Nhung"],
    date="2021",
    type="article",
    abstract=TOM_TAT,
    other_titles=["EFFECT OF IRRIGATION ON THE YIELD OF RICE"],
    other_abstracts=[ABSTRACT],
)
sample(
    "en-after-a-repositorys-cover-sheet",
    f"""9l|This is a repository copy of the following work.
9l|Downloaded on 3 May 2023 from https://example.org/eprints/12

9l|{TEXT}
---
9l|Soil and Water 14 (2): 10-19, 2012
17b|Mulch and the Water Balance of Orchards

Odile Fournier, Bram Visser and Keiko Matsuda
9|Institut Agricole, Montpellier, France

10bl|Abstract
10bl|Background
10l|{ABSTRACT}
10bl|Conclusions
10l|Mulch saves water in every season of the year.

10l|Keywords: mulch, orchards

11bl|Background
10l|{TEXT}""",
    title="Mulch and the Water Balance of Orchards",
    authors=["Odile Fournier", "Bram Visser", "Keiko Matsuda"],
    date="2012",
    type="article",
    abstract=f"Background {ABSTRACT} Conclusions Mulch saves water in every season of the year.",
    author_keywords=["mulch", "orchards"],
)
sample(
    "en-letters-for-affiliations",
    f"""20b|water
9l|Article
17bl|Drought and the price of bread in medieval towns
10bl|Ilse Marquardt 1,*, Ravi Subramanian 2 and Zofia Nowak 1,2
8l|1 Department of History, Leiden University, Leiden, The Netherlands; ilse@example.org
8l|2 Centre for Climate History, Bern, Switzerland
8l|* Correspondence: ilse@example.org

8l|Received: 2 November 2018; Accepted: 28 December 2018; Published: 3 January 2019

9l|Abstract: {ABSTRACT}

9l|Keywords: drought; bread; prices, medieval

10bl|1. Introduction
10l|{TEXT}
_l|Water 2019, 11, 75; doi:10.5555/w11010075""",
    title="Drought and the price of bread in medieval towns",
    authors=["Ilse Marquardt", "Ravi Subramanian", "Zofia Nowak"],
    date="2019",
    type="article",
    identifiers=["10.5555/w11010075"],
    abstract=ABSTRACT,
    author_keywords=["drought", "bread", "prices, medieval"],
)
sample(
    "invoice",
    """20bl|INVOICE
l|Northfield Supplies
l|Harbour Road 12
l|Invoice no. 2019-044>>Due 2020

l|Item>>Amount
l|Copy Paper>>120.00
l|Blue Pens>>14.50""",
    title="INVOICE",
)
sample(
    "tr-course-notes",
    f"""18b|Veri Yapıları
14b|Bağlı Listeler

l|{METIN}

bl|Özet
l|{OZET}""",
    title="Veri Yapıları",
)

sample(
    "vi-english-title-under-a-label",
    f"""^|Tạp chí Khoa học Tập 54, Số 7 (2018): 12-19
13bl|ẢNH HƯỞNG CỦA ĐỘ MẶN ĐẾN SINH TRƯỞNG CỦA CÁ LÓC (Channa striata)
11l|Đỗ Thị Hương*, Ngô Tú Trinh

10bl|TÓM TẮT
10l|{TOM_TAT}

9l|Title: Effects of salinity on the growth of the snakehead

11bl|1 GIỚI THIỆU
11l|{VAN_BAN}""",
    title="ẢNH HƯỞNG CỦA ĐỘ MẶN ĐẾN SINH TRƯỞNG CỦA CÁ LÓC (Channa striata)",
    other_titles=["Effects of salinity on the growth of the snakehead"],
    authors=["Đỗ Thị Hương", "Ngô Tú Trinh"],
    date="2018",
    type="article",
    abstract=TOM_TAT,
)
