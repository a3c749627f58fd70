"""Model-written front pages of theses, books and reports, with what each says. Their people are made up."""

from tests.formats.describing.prose import ABSTRACT, METIN, OZET, TEXT, TOM_TAT, VAN_BAN

SAMPLES = {}


def sample(name, source, **expected):
    SAMPLES[name] = source, expected


sample(
    "tr-all-one-size",
    f"""b|T.C.
b|SELÇUK ÜNİVERSİTESİ
b|FEN BİLİMLERİ ENSTİTÜSÜ



b|KONYA OVASINDA KISINTILI SULAMANIN
b|BUĞDAY (Triticum aestivum L.) VERİMİNE
b|ETKİSİ

b|Nurgül TAŞÇI

b|YÜKSEK LİSANS TEZİ

b|Tarla Bitkileri Anabilim Dalı


b|Ağustos-2019
b|KONYA
b|Her Hakkı Saklıdır
---
b|ÖZET

b|YÜKSEK LİSANS TEZİ

b|KONYA OVASINDA KISINTILI SULAMANIN BUĞDAY (Triticum aestivum L.) VERİMİNE ETKİSİ

b|Nurgül TAŞÇI

b|Selçuk Üniversitesi Fen Bilimleri Enstitüsü
b|Danışman: Prof. Dr. Rıfat ÖZGEN
b|2019, 84 Sayfa
b|Jüri
b|Prof. Dr. Rıfat ÖZGEN
b|Doç. Dr. Sevda KILIÇ

10l|{OZET}

10l|Anahtar Kelimeler: Buğday, kısıntılı sulama, verim
---
b|ABSTRACT

b|MS THESIS

b|THE EFFECT OF DEFICIT IRRIGATION ON THE YIELD OF WHEAT IN THE KONYA PLAIN

b|Nurgül TAŞÇI

b|Advisor: Prof. Dr. Rıfat ÖZGEN
b|2019, 84 Pages

10l|{ABSTRACT}

10l|Keywords: Wheat, deficit irrigation, yield""",
    title="KONYA OVASINDA KISINTILI SULAMANIN BUĞDAY (Triticum aestivum L.) VERİMİNE ETKİSİ",
    authors=["Nurgül TAŞÇI"],
    date="2019",
    type="master's thesis",
    abstract=OZET,
    author_keywords=["Buğday", "kısıntılı sulama", "verim"],
    other_titles=["THE EFFECT OF DEFICIT IRRIGATION ON THE YIELD OF WHEAT IN THE KONYA PLAIN"],
    other_abstracts=[ABSTRACT],
    adviser=["Rıfat ÖZGEN"],
    institution=["SELÇUK ÜNİVERSİTESİ"],
)
sample(
    "tr-role-after-the-name",
    f"""bl|İSTANBUL TEKNİK ÜNİVERSİTESİ ★ LİSANSÜSTÜ EĞİTİM ENSTİTÜSÜ




b|BETONARME KÖPRÜ AYAKLARININ
b|DEPREM DAVRANIŞI



b|DOKTORA TEZİ

b|Tunahan BOZKIR
b|(501142007)


b|İnşaat Mühendisliği Anabilim Dalı

b|Yapı Mühendisliği Programı


b|Tez Danışmanı: Prof. Dr. Güler ARICAN
b|Eş Danışman: Dr. Öğr. Üyesi Ilgaz SOMER


b|HAZİRAN 2021
---
b|BETONARME KÖPRÜ AYAKLARININ DEPREM DAVRANIŞI

b|ÖZET

l|{OZET}
---
b|SEISMIC BEHAVIOUR OF REINFORCED CONCRETE BRIDGE PIERS

b|SUMMARY

l|{ABSTRACT}""",
    title="BETONARME KÖPRÜ AYAKLARININ DEPREM DAVRANIŞI",
    authors=["Tunahan BOZKIR"],
    date="2021",
    type="doctoral thesis",
    abstract=OZET,
    other_titles=["SEISMIC BEHAVIOUR OF REINFORCED CONCRETE BRIDGE PIERS"],
    other_abstracts=[ABSTRACT],
    adviser=["Güler ARICAN", "Ilgaz SOMER"],
    institution=["İSTANBUL TEKNİK ÜNİVERSİTESİ"],
)
sample(
    "tr-university-larger-than-title",
    """16b|T.C.
16b|ATATÜRK ÜNİVERSİTESİ
16b|SOSYAL BİLİMLER ENSTİTÜSÜ
16b|TARİH ANA BİLİM DALI
16b|YAKINÇAĞ TARİHİ BİLİM DALI


14b|Şükran DEMİRTAŞ


14b|19. YÜZYILDA ERZURUM VİLAYETİNDE TİCARET
14b|(1839-1876)


14b|Yüksek Lisans Tezi


b|TEZ YÖNETİCİSİ
b|Yrd. Doç. Dr. Necip ALKAN


b|ERZURUM – 2008""",
    title="19. YÜZYILDA ERZURUM VİLAYETİNDE TİCARET (1839-1876)",
    authors=["Şükran DEMİRTAŞ"],
    date="2008",
    type="master's thesis",
    adviser=["Necip ALKAN"],
    institution=["ATATÜRK ÜNİVERSİTESİ"],
)
sample(
    "tr-two-languages-on-the-cover",
    f"""14b|KIYI GÖLLERİNDE AĞIR METAL BİRİKİMİNİN
14b|İZLENMESİ


14b|MONITORING OF HEAVY METAL ACCUMULATION
14b|IN COASTAL LAKES


b|PERVİN ULUSOY


b|PROF. DR. TARIK ESENER
b|Tez Danışmanı


Hacettepe Üniversitesi
Lisansüstü Eğitim-Öğretim ve Sınav Yönetmeliğinin
Çevre Mühendisliği Anabilim Dalı için Öngördüğü
YÜKSEK LİSANS TEZİ olarak hazırlanmıştır.


2018
---
14b|ÖZET

14b|KIYI GÖLLERİNDE AĞIR METAL BİRİKİMİNİN İZLENMESİ

b|Pervin ULUSOY
b|Yüksek Lisans, Çevre Mühendisliği Bölümü
b|Tez Danışmanı: Prof. Dr. Tarık ESENER
b|Haziran 2018, 96 sayfa

l|{OZET}

l|Anahtar Kelimeler: ağır metal; kıyı gölü; izleme.""",
    title="KIYI GÖLLERİNDE AĞIR METAL BİRİKİMİNİN İZLENMESİ",
    authors=["PERVİN ULUSOY"],
    date="2018",
    type="master's thesis",
    abstract=OZET,
    author_keywords=["ağır metal", "kıyı gölü", "izleme"],
    other_titles=["MONITORING OF HEAVY METAL ACCUMULATION IN COASTAL LAKES"],
    adviser=["TARIK ESENER"],
    institution=["Hacettepe Üniversitesi"],
)
sample(
    "tr-title-names-a-university",
    """b|T.C.
b|GAZİ ÜNİVERSİTESİ
b|EĞİTİM BİLİMLERİ ENSTİTÜSÜ


14b|GAZİ ÜNİVERSİTESİ
14b|ÖĞRENCİLERİNİN OKUMA ALIŞKANLIKLARI


YÜKSEK LİSANS TEZİ


b|Hazırlayan>>Danışman
Oytun Karabağ>>Doç. Dr. Nesrin Uçar


Ankara
Mayıs, 2011""",
    title="GAZİ ÜNİVERSİTESİ ÖĞRENCİLERİNİN OKUMA ALIŞKANLIKLARI",
    authors=["Oytun Karabağ"],
    date="2011",
    type="master's thesis",
    adviser=["Nesrin Uçar"],
    institution=["GAZİ ÜNİVERSİTESİ"],
)
sample(
    "tr-project-of-three-students",
    f"""14b|KARADENİZ TEKNİK ÜNİVERSİTESİ
14b|MÜHENDİSLİK FAKÜLTESİ
14b|BİLGİSAYAR MÜHENDİSLİĞİ BÖLÜMÜ


14b|AKILLI SERA


14b|BİTİRME PROJESİ


11b|330112 Berkay TUNA
b|330145 Işıl ERDOĞDU
b|330178 Mehmet Akif SOLAK


b|2020-2021 BAHAR DÖNEMİ
---
b|İÇİNDEKİLER
l|ÖZET ........................................ IV
l|1. GİRİŞ ..................................... 1
---
b|ÖZET

l|{OZET}
---
b|1. GİRİŞ
l|{METIN}""",
    title="AKILLI SERA",
    authors=["Berkay TUNA", "Işıl ERDOĞDU", "Mehmet Akif SOLAK"],
    date="2021",
    type="bachelor's thesis",
    abstract=OZET,
    institution=["KARADENİZ TEKNİK ÜNİVERSİTESİ"],
)
sample(
    "tr-medical",
    f"""b|T.C.
b|SAĞLIK BAKANLIĞI
b|EGE ÜNİVERSİTESİ TIP FAKÜLTESİ
b|ÇOCUK SAĞLIĞI VE HASTALIKLARI
b|ANABİLİM DALI


b|ASTIMLI ÇOCUKLARDA D VİTAMİNİ DÜZEYİ


b|UZMANLIK TEZİ
b|Dr. Gülnihal SEZGİN


b|TEZ DANIŞMANI
b|Prof. Dr. Remzi TANAÇAN


b|İZMİR
b|2014
---
b|ÖZET

l|Amaç: {OZET}
l|Sonuç: Düzey ile hastalığın şiddeti arasında ilişki bulunmuştur.

l|Anahtar sözcükler: Astım, D vitamini""",
    title="ASTIMLI ÇOCUKLARDA D VİTAMİNİ DÜZEYİ",
    authors=["Gülnihal SEZGİN"],
    date="2014",
    type="thesis",
    abstract=f"Amaç: {OZET} Sonuç: Düzey ile hastalığın şiddeti arasında ilişki bulunmuştur.",
    author_keywords=["Astım", "D vitamini"],
    adviser=["Remzi TANAÇAN"],
    institution=["EGE ÜNİVERSİTESİ"],
)
sample(
    "tr-no-gaps-between-the-parts",
    f"""b|ANKARA ÜNİVERSİTESİ
b|FEN BİLİMLERİ ENSTİTÜSÜ
b|DOKTORA TEZİ
b|TOPRAK NEMİNİN UYDU GÖRÜNTÜLERİYLE
b|BELİRLENMESİ
b|Sezgin AKBULUT
b|TOPRAK BİLİMİ ANABİLİM DALI
b|ANKARA
b|2016
b|Her hakkı saklıdır
---
b|ÖZET
Doktora Tezi
TOPRAK NEMİNİN UYDU GÖRÜNTÜLERİYLE BELİRLENMESİ
Sezgin AKBULUT
Ankara Üniversitesi
Danışman: Prof. Dr. Oya BAŞARAN
l|{OZET}
bl|Ocak 2016, 132 sayfa
l|Anahtar Kelimeler: Toprak nemi, uzaktan algılama""",
    title="TOPRAK NEMİNİN UYDU GÖRÜNTÜLERİYLE BELİRLENMESİ",
    authors=["Sezgin AKBULUT"],
    date="2016",
    type="doctoral thesis",
    abstract=OZET,
    author_keywords=["Toprak nemi", "uzaktan algılama"],
    adviser=["Oya BAŞARAN"],
    institution=["ANKARA ÜNİVERSİTESİ"],
)
sample(
    "en-in-turkey",
    f"""WATER PRICING AND CROP CHOICE IN CENTRAL ANATOLIA



A THESIS SUBMITTED TO
THE GRADUATE SCHOOL OF SOCIAL SCIENCES
OF
MIDDLE EAST TECHNICAL UNIVERSITY


BY


DEFNE KORKUT


IN PARTIAL FULFILLMENT OF THE REQUIREMENTS
FOR
THE DEGREE OF MASTER OF SCIENCE
IN
AGRICULTURAL ECONOMICS


SEPTEMBER 2017
---
b|ABSTRACT

WATER PRICING AND CROP CHOICE IN CENTRAL ANATOLIA

Korkut, Defne
M.S., Department of Economics
Supervisor: Assoc. Prof. Dr. Ozan Tekeli

September 2017, 88 pages

l|{ABSTRACT}

l|Keywords: Water Pricing, Crop Choice
---
b|ÖZ

İÇ ANADOLU’DA SU FİYATLANDIRMASI VE ÜRÜN SEÇİMİ

Korkut, Defne
Tez Yöneticisi: Doç. Dr. Ozan Tekeli

l|{OZET}

l|Anahtar Kelimeler: Su Fiyatı, Ürün Seçimi""",
    title="WATER PRICING AND CROP CHOICE IN CENTRAL ANATOLIA",
    authors=["DEFNE KORKUT"],
    date="2017",
    type="master's thesis",
    abstract=ABSTRACT,
    author_keywords=["Water Pricing", "Crop Choice"],
    other_titles=["İÇ ANADOLU’DA SU FİYATLANDIRMASI VE ÜRÜN SEÇİMİ"],
    other_abstracts=[OZET],
    adviser=["Ozan Tekeli"],
    institution=["MIDDLE EAST TECHNICAL UNIVERSITY"],
)
sample(
    "en-american",
    f"""b|Learning to Schedule under Uncertain Demand

by

Orla Whitcombe


A dissertation submitted in partial satisfaction of the
requirements for the degree of
Doctor of Philosophy
in
Operations Research
in the
Graduate Division
of the
University of California, Berkeley

Committee in charge:
Professor Ingrid Halvorsen, Chair
Professor Tobias Wren

Spring 2015
---
Learning to Schedule under Uncertain Demand

Copyright 2015
by
Orla Whitcombe
---
b|Abstract

Learning to Schedule under Uncertain Demand
by
Orla Whitcombe
Doctor of Philosophy in Operations Research
University of California, Berkeley
Professor Ingrid Halvorsen, Chair

l|{ABSTRACT}""",
    title="Learning to Schedule under Uncertain Demand",
    authors=["Orla Whitcombe"],
    date="2015",
    type="doctoral thesis",
    abstract=ABSTRACT,
    institution=["University of California, Berkeley"],
)
sample(
    "en-british",
    f"""20|University of Exeter

24b|Salt marshes as carbon stores
16|Evidence from three estuaries


16|Imogen Thackeray


This dissertation is submitted for the degree of
Doctor of Philosophy

Supervised by Dr. Callum Reeve and Prof. Nadia Osei

St Luke's College>>March 2020
---
18bl|Declaration

l|{TEXT}
---
18bl|Abstract

l|{ABSTRACT}

l|{ABSTRACT}
---
18bl|Contents""",
    title="Salt marshes as carbon stores: Evidence from three estuaries",
    authors=["Imogen Thackeray"],
    date="2020",
    type="doctoral thesis",
    abstract=f"{ABSTRACT} {ABSTRACT}",
    adviser=["Callum Reeve", "Nadia Osei"],
    institution=["University of Exeter"],
)
sample(
    "vi-two-ministries",
    f"""13|BỘ GIÁO DỤC VÀ ĐÀO TẠO>>BỘ Y TẾ
13b|TRƯỜNG ĐẠI HỌC Y HÀ NỘI
---------***---------


14b|ĐINH THỊ THU HƯƠNG


18b|THỰC TRẠNG SUY DINH DƯỠNG Ở TRẺ EM
18b|TẠI HUYỆN MAI CHÂU, TỈNH
18b|HÒA BÌNH NĂM 2016


14b|LUẬN ÁN TIẾN SĨ Y HỌC


14b|HÀ NỘI – 2018
---
13|BỘ GIÁO DỤC VÀ ĐÀO TẠO>>BỘ Y TẾ
13b|TRƯỜNG ĐẠI HỌC Y HÀ NỘI

14b|ĐINH THỊ THU HƯƠNG

18b|THỰC TRẠNG SUY DINH DƯỠNG Ở TRẺ EM
18b|TẠI HUYỆN MAI CHÂU, TỈNH
18b|HÒA BÌNH NĂM 2016

14l|Chuyên ngành: Dinh dưỡng
14l|Mã số: 62720303

14b|LUẬN ÁN TIẾN SĨ Y HỌC

14|Người hướng dẫn khoa học:
14b|1. PGS.TS. Lương Quốc Khải
14b|2. TS. Tạ Mỹ Duyên

14b|HÀ NỘI – 2018
---
14b|ĐẶT VẤN ĐỀ
l|{VAN_BAN}""",
    title="THỰC TRẠNG SUY DINH DƯỠNG Ở TRẺ EM TẠI HUYỆN MAI CHÂU, TỈNH HÒA BÌNH NĂM 2016",
    authors=["ĐINH THỊ THU HƯƠNG"],
    date="2018",
    type="doctoral thesis",
    adviser=["Lương Quốc Khải", "Tạ Mỹ Duyên"],
    institution=["TRƯỜNG ĐẠI HỌC Y HÀ NỘI"],
)
sample(
    "vi-kind-larger-than-title",
    f"""14b|ĐẠI HỌC QUỐC GIA TP. HỒ CHÍ MINH
14b|TRƯỜNG ĐẠI HỌC BÁCH KHOA
14b|KHOA KHOA HỌC VÀ KỸ THUẬT MÁY TÍNH


28b|ĐỒ ÁN
28b|TỐT NGHIỆP ĐẠI HỌC

14bl|Đề tài:
16b|“Xây dựng hệ thống gợi ý sách cho
16b|thư viện trường học”


13l|Giảng viên hướng dẫn>>: ThS. Kiều Văn Sáng
13l|Sinh viên thực hiện>>: Mạc Tuấn Kiệt - 1712345
13l|>>Quách Bảo Ngọc - 1712399
13l|Lớp>>: MT17KH


13|TP. Hồ Chí Minh, tháng 7 năm 2021
---
14b|TÓM TẮT ĐỒ ÁN

13l|{TOM_TAT}""",
    title="Xây dựng hệ thống gợi ý sách cho thư viện trường học",
    authors=["Mạc Tuấn Kiệt", "Quách Bảo Ngọc"],
    date="2021",
    type="bachelor's thesis",
    abstract=TOM_TAT,
    adviser=["Kiều Văn Sáng"],
    institution=["TRƯỜNG ĐẠI HỌC BÁCH KHOA"],
)
sample(
    "vi-title-ends-with-a-university",
    f"""13|ĐẠI HỌC ĐÀ NẴNG
13b|TRƯỜNG ĐẠI HỌC KINH TẾ


14b|Hứa Minh Trí


16b|TẠO ĐỘNG LỰC LÀM VIỆC CHO GIẢNG VIÊN
16b|TRƯỜNG CAO ĐẲNG THƯƠNG MẠI


13b|Chuyên ngành : Quản trị kinh doanh
13b|Mã số : 60.34.05

14b|TÓM TẮT LUẬN VĂN THẠC SĨ QUẢN TRỊ KINH DOANH


13b|Đà Nẵng - Năm 2013
---
Công trình được hoàn thành tại
b|ĐẠI HỌC ĐÀ NẴNG

l|Người hướng dẫn khoa học: GS.TS. ÔNG VĂN LỘC

l|Phản biện 1: TS. Đoàn Gia Bảo
l|Phản biện 2: PGS.TS. Ninh Thị Yến
---
b|MỞ ĐẦU
l|{VAN_BAN}""",
    title="TẠO ĐỘNG LỰC LÀM VIỆC CHO GIẢNG VIÊN TRƯỜNG CAO ĐẲNG THƯƠNG MẠI",
    authors=["Hứa Minh Trí"],
    date="2013",
    type="master's thesis",
    adviser=["ÔNG VĂN LỘC"],
    institution=["TRƯỜNG ĐẠI HỌC KINH TẾ"],
)
sample(
    "vi-academy",
    f"""14b|HỌC VIỆN CÔNG NGHỆ BƯU CHÍNH VIỄN THÔNG


14b|LA VĂN THỊNH – 15520811
14b|TÔN NỮ DIỆU LINH – 15520432

16b|KHÓA LUẬN TỐT NGHIỆP
18b|PHÁT HIỆN TIN GIẢ TRÊN MẠNG XÃ HỘI
16b|Detecting fake news on social networks

14b|KỸ SƯ NGÀNH HỆ THỐNG THÔNG TIN

14b|GIẢNG VIÊN HƯỚNG DẪN
14b|TS. CHU HẢI ĐĂNG

13b|HÀ NỘI, 06/2019
---
b|TÓM TẮT

l|Tóm tắt: {TOM_TAT}
l|Từ khóa: tin giả, mạng xã hội.""",
    title="PHÁT HIỆN TIN GIẢ TRÊN MẠNG XÃ HỘI",
    authors=["LA VĂN THỊNH", "TÔN NỮ DIỆU LINH"],
    date="2019",
    type="bachelor's thesis",
    abstract=TOM_TAT,
    author_keywords=["tin giả", "mạng xã hội"],
    other_titles=["Detecting fake news on social networks"],
    adviser=["CHU HẢI ĐĂNG"],
    institution=["HỌC VIỆN CÔNG NGHỆ BƯU CHÍNH VIỄN THÔNG"],
)
sample(
    "tr-book",
    f"""16|Nevzat Ilıcak


26b|Anadolu Su Değirmenleri


Çeviren: Belgin Sarıoğlu



10|Irmak Yayınları
---
9l|© 2012 Irmak Yayınları
9l|Birinci baskı: Ekim 2012
9l|ISBN 978-0-306-40615-7
9l|ISBN 978-0-306-40615-8
---
b|ÖNSÖZ
l|{METIN}""",
    title="Anadolu Su Değirmenleri",
    authors=["Nevzat Ilıcak"],
    date="2012",
    type="book",
    identifiers=["9780306406157"],
    translator=["Belgin Sarıoğlu"],
)
sample(
    "en-report",
    f"""14|Ministry of Water and Irrigation


24b|Groundwater in the Northern Plains

Technical Report No. 14

Prepared by Maren Lindqvist and Tomas Okafor

November 2009
---
16bl|Executive Summary
l|{ABSTRACT}

16bl|1. Introduction
l|{TEXT}

16bl|Summary
l|{TEXT}""",
    title="Groundwater in the Northern Plains",
    authors=["Maren Lindqvist", "Tomas Okafor"],
    date="2009",
    type="report",
)
sample(
    "tr-table-of-facts",
    f"""b|T.C.
b|SAKARYA ÜNİVERSİTESİ
b|İŞLETME ENSTİTÜSÜ


16b|AİLE İŞLETMELERİNDE KURUMSALLAŞMA:
16b|MOBİLYA SEKTÖRÜ ÖRNEĞİ


14b|YÜKSEK LİSANS TEZİ

14b|Zilan Toprakçı


bl|Enstitü Anabilim Dalı>>: İşletme
bl|Enstitü Bilim Dalı>>: Yönetim ve Organizasyon

b|Tez Danışmanı: Dr. Öğr. Üyesi Mete Han Yalın

b|OCAK – 2020
---
b|ÖZET
10l|Tezin Başlığı: Aile İşletmelerinde Kurumsallaşma: Mobilya Sektörü Örneği
10l|Tezin Yazarı: Zilan Toprakçı>>Danışman: Dr. Öğr. Üyesi Mete Han Yalın
10l|Kabul Tarihi: 14.01.2020>>Sayfa Sayısı: viii (ön kısım) + 96 (tez)
10l|{OZET}
10l|Anahtar Kelimeler: Aile İşletmesi, Kurumsallaşma""",
    title="AİLE İŞLETMELERİNDE KURUMSALLAŞMA: MOBİLYA SEKTÖRÜ ÖRNEĞİ",
    authors=["Zilan Toprakçı"],
    date="2020",
    type="master's thesis",
    abstract=OZET,
    author_keywords=["Aile İşletmesi", "Kurumsallaşma"],
    adviser=["Mete Han Yalın"],
    institution=["SAKARYA ÜNİVERSİTESİ"],
)
sample(
    "tr-title-before-the-university",
    f"""14b|ÇELİK LİFLİ BETONUN YORULMA DAYANIMI


b|Baturalp Özgenç


b|YÜKSEK LİSANS TEZİ
b|İNŞAAT MÜHENDİSLİĞİ


b|GAZİ ÜNİVERSİTESİ
b|FEN BİLİMLERİ ENSTİTÜSÜ


b|ŞUBAT 2013
b|ANKARA
---
l|Baturalp Özgenç tarafından hazırlanan bu tezin Yüksek Lisans tezi olarak uygun olduğunu onaylarım.

l|Prof. Dr. Suat ERİM ..........
l|Tez Danışmanı, İnşaat Mühendisliği Anabilim Dalı
---
b|ÇELİK LİFLİ BETONUN YORULMA DAYANIMI
b|(Yüksek Lisans Tezi)
b|Baturalp Özgenç
b|GAZİ ÜNİVERSİTESİ
b|Şubat 2013

b|ÖZET
bl|{OZET}

bl|Bilim Kodu : 911.1.144
bl|Anahtar Kelimeler : Lif, beton, yorulma
bl|Sayfa Adedi : 78""",
    title="ÇELİK LİFLİ BETONUN YORULMA DAYANIMI",
    authors=["Baturalp Özgenç"],
    date="2013",
    type="master's thesis",
    abstract=OZET,
    author_keywords=["Lif", "beton", "yorulma"],
    adviser=["Suat ERİM"],
    institution=["GAZİ ÜNİVERSİTESİ"],
)
sample(
    "tr-name-in-the-block-of-the-title",
    """14b|TÜRKİYE CUMHURİYETİ
14b|VAN YÜZÜNCÜ YIL
14b|ÜNİVERSİTESİ
14b|SOSYAL BİLİMLER ENSTİTÜSÜ
14b|TÜRK DİLİ VE EDEBİYATI ANABİLİM DALI


14b|AHMET HAMDİ TANPINAR’IN
14b|ROMANLARINDA ZAMAN

(Doktora Tezi)

HAZIRLAYAN
ROJDA BİNGÖL

DANIŞMAN
PROF. DR. İSKENDER ARAS

VAN-2017""",
    title="AHMET HAMDİ TANPINAR’IN ROMANLARINDA ZAMAN",
    authors=["ROJDA BİNGÖL"],
    date="2017",
    type="doctoral thesis",
    adviser=["İSKENDER ARAS"],
    institution=["VAN YÜZÜNCÜ YIL ÜNİVERSİTESİ"],
)
sample(
    "vi-one-size-with-a-field",
    """14|VIỆN HÀN LÂM
14|KHOA HỌC XÃ HỘI VIỆT NAM
14b|HỌC VIỆN KHOA HỌC XÃ HỘI


14b|H’ BLIM NIÊ


14b|QUẢN LÝ NHÀ NƯỚC VỀ DU LỊCH
14b|TỪ THỰC TIỄN TỈNH
14b|LÂM ĐỒNG


14b|LUẬN VĂN THẠC SĨ
14b|LUẬT HIẾN PHÁP VÀ LUẬT HÀNH CHÍNH VIỆT NAM

14b|NGƯỜI HƯỚNG DẪN KHOA HỌC: PGS. TS. Trịnh Đức Toàn

14b|Hà Nội, năm 2018""",
    title="QUẢN LÝ NHÀ NƯỚC VỀ DU LỊCH TỪ THỰC TIỄN TỈNH LÂM ĐỒNG",
    authors=["H’ BLIM NIÊ"],
    date="2018",
    type="master's thesis",
    adviser=["Trịnh Đức Toàn"],
    institution=["HỌC VIỆN KHOA HỌC XÃ HỘI"],
)
sample(
    "vi-students-with-numbers",
    """15b|TRƯỜNG ĐẠI HỌC BÁCH KHOA HÀ NỘI
13b|VIỆN CÔNG NGHỆ THÔNG TIN VÀ TRUYỀN THÔNG


24b|ĐỒ ÁN TỐT NGHIỆP

20b|Nhận dạng biển số xe bằng học sâu

14b|PHÍ ĐỨC LONG
13|long.pd@example.org

14b|Ngành Công nghệ thông tin
14b|Chuyên ngành Hệ thống thông tin

13bl|Giảng viên hướng dẫn:>>TS. Cấn Thu Hà>>Chữ ký của GVHD
13bl|Bộ môn:>>Khoa học máy tính>>

13b|HÀ NỘI, 12/2020""",
    title="Nhận dạng biển số xe bằng học sâu",
    authors=["PHÍ ĐỨC LONG"],
    date="2020",
    type="bachelor's thesis",
    adviser=["Cấn Thu Hà"],
    institution=["TRƯỜNG ĐẠI HỌC BÁCH KHOA HÀ NỘI"],
)
sample(
    "en-in-vietnam",
    f"""13b|VIETNAM NATIONAL UNIVERSITY, HANOI
13b|UNIVERSITY OF ENGINEERING AND TECHNOLOGY


14b|Doan Khac Nam


18b|A GRAPH MODEL FOR QUESTION ANSWERING


14b|Major: Computer Science

14bl|Supervisor: Assoc. Prof. Dr. Ha Thuy Van
14bl|Co-Supervisor: MSc. Le Quoc Binh

b|BACHELOR THESIS

b|HA NOI - 2021
---
14b|ABSTRACT

13l|{ABSTRACT}

13l|Keywords: graphs, question answering""",
    title="A GRAPH MODEL FOR QUESTION ANSWERING",
    authors=["Doan Khac Nam"],
    date="2021",
    type="bachelor's thesis",
    abstract=ABSTRACT,
    author_keywords=["graphs", "question answering"],
    adviser=["Ha Thuy Van", "Le Quoc Binh"],
    institution=["VIETNAM NATIONAL UNIVERSITY, HANOI"],
)
sample(
    "en-author-and-supervisor-side-by-side",
    f"""20|Delft University of Technology

14|Master Thesis

20b|Flood Routing in Urban Streets

l|Author:>>Supervisors:
l|Femke Oosterhuis>>Dr. ir. Joost Hamer
l|>>Anouk de Wit

A thesis submitted in fulfillment of the requirements
for the degree of Master of Science
in the
Water Resources Group

June 14, 2016
---
14|Abstract
Faculty of Civil Engineering
Master of Science
b|Flood Routing in Urban Streets
by Femke Oosterhuis

l|{ABSTRACT}""",
    title="Flood Routing in Urban Streets",
    authors=["Femke Oosterhuis"],
    date="2016",
    type="master's thesis",
    abstract=ABSTRACT,
    adviser=["Joost Hamer", "Anouk de Wit"],
    institution=["Delft University of Technology"],
)
sample(
    "en-with-earlier-degrees",
    f"""17b|Acoustic Sensing of Sea Ice
by
14|Thaddeus Okoro
B.S., Rice University (2004)
S.M., Georgia Institute of Technology (2006)

Submitted to the Department of Mechanical Engineering
in partial fulfillment of the requirements for the degree of
Doctor of Philosophy
at the
MASSACHUSETTS INSTITUTE OF TECHNOLOGY
June 2011
© Massachusetts Institute of Technology 2011. All rights reserved.

l|Author ..........................
l|Certified by ....................
Lena Fairweather
Professor of Ocean Engineering
Thesis Supervisor
---
14b|Abstract
l|{ABSTRACT}

l|Thesis Supervisor: Lena Fairweather
l|Title: Professor of Ocean Engineering""",
    title="Acoustic Sensing of Sea Ice",
    authors=["Thaddeus Okoro"],
    date="2011",
    type="doctoral thesis",
    abstract=ABSTRACT,
    adviser=["Lena Fairweather"],
    institution=["MASSACHUSETTS INSTITUTE OF TECHNOLOGY"],
)

sample(
    "vi-labels-over-names",
    """13b|TRƯỜNG ĐẠI HỌC AN GIANG

18b|TÌM HIỂU LỄ HỘI VÙNG BẢY NÚI

14b|KHÓA LUẬN TỐT NGHIỆP

13bl|Cán bộ hướng dẫn:>>Sinh viên thực hiện:
13l|DƯƠNG THẾ HẢO>>NÉANG SÓC KHA

13|An Giang, 05/2013""",
    title="TÌM HIỂU LỄ HỘI VÙNG BẢY NÚI",
    authors=["NÉANG SÓC KHA"],
    date="2013",
    type="bachelor's thesis",
    adviser=["DƯƠNG THẾ HẢO"],
    institution=["TRƯỜNG ĐẠI HỌC AN GIANG"],
)

sample(
    "vi-students-in-a-table",
    """13b|TRƯỜNG ĐẠI HỌC BÁCH KHOA

16b|ĐỒ ÁN TỐT NGHIỆP

18b|THIẾT KẾ MÁY TƯỚI CHO NHÀ KÍNH

l|GVHD>>:>>TS. Võ Tường An

bl|STT>>Họ và tên>>MSSV
l|1>>Kha Minh Tuấn>>1712345
l|2>>Ông Thị Lan>>1712347

13|TP. Hồ Chí Minh, tháng 7 năm 2021""",
    title="THIẾT KẾ MÁY TƯỚI CHO NHÀ KÍNH",
    authors=["Kha Minh Tuấn", "Ông Thị Lan"],
    date="2021",
    type="bachelor's thesis",
    adviser=["Võ Tường An"],
    institution=["TRƯỜNG ĐẠI HỌC BÁCH KHOA"],
)

sample(
    "tr-hospital-named-after-a-doctor",
    f"""b|T.C.
b|SAĞLIK BİLİMLERİ ÜNİVERSİTESİ
b|KIYIKÖY DR. SADİ YAMAN
b|SAĞLIK UYGULAMA VE ARAŞTIRMA MERKEZİ
b|AİLE HEKİMLİĞİ KLİNİĞİ


14b|DİYABETLİ HASTALARDA UYKU KALİTESİ

b|Dr. Gülbahar Öztoprak

b|(TIPTA UZMANLIK TEZİ)

b|İSTANBUL/2019
---
b|ÖZET
l|{OZET}

l|Danışman : Doç. Dr. Özlem Polat""",
    title="DİYABETLİ HASTALARDA UYKU KALİTESİ",
    authors=["Gülbahar Öztoprak"],
    date="2019",
    type="thesis",
    abstract=OZET,
    adviser=["Özlem Polat"],
    institution=["SAĞLIK BİLİMLERİ ÜNİVERSİTESİ"],
)

sample(
    "en-earlier-degree-from-elsewhere",
    """ESSAYS ON INFORMAL LABOUR


by
Ceyda Elgün
B.S., Economics, Ege University, 2005


Submitted in partial fulfillment of the requirements for the degree of
Master of Science

Boğaziçi University
2009""",
    title="ESSAYS ON INFORMAL LABOUR",
    authors=["Ceyda Elgün"],
    date="2009",
    type="master's thesis",
    institution=["Boğaziçi University"],
)

sample(
    "tr-year-slipped-onto-the-next-page",
    """b|EGE ÜNİVERSİTESİ

16b|ZEYTİN KARASUYUNUN ARITIMI

b|YÜKSEK LİSANS TEZİ

b|Müjde ERYILMAZ

l|Danışman>>: Dr. Öğr. Üyesi Çağatay Murat YILMAZ
---
b|HAZİRAN 2008""",
    title="ZEYTİN KARASUYUNUN ARITIMI",
    authors=["Müjde ERYILMAZ"],
    date="2008",
    type="master's thesis",
    adviser=["Çağatay Murat YILMAZ"],
    institution=["EGE ÜNİVERSİTESİ"],
)
