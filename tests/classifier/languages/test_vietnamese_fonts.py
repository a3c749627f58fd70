import pytest

from classifier.languages import from_legacy_fonts

UNICODE = "Nông dân đồng bằng sông Cửu Long được mùa lúa sớm."
TCVN3 = "N«ng d©n ®ång b»ng s«ng Cöu Long ®\xadîc mïa lóa sím."
VNI = "Noâng daân ñoàng baèng soâng Cöûu Long ñöôïc muøa luùa sôùm."


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (TCVN3, UNICODE),
        (VNI, UNICODE),
        (TCVN3.replace("\xad", "−"), UNICODE),
        (TCVN3.replace("\xad", "-"), UNICODE),
        (TCVN3.replace("\xad", ""), UNICODE),
        ("TR¦êNG §¹I HäC C¤NG NGHÖ TH¤NG TIN Vµ TRUYÒN TH¤NG", "TRƯỜNG ĐẠI HỌC CÔNG NGHỆ THÔNG TIN VÀ TRUYỀN THÔNG"),
        ("TRÖÔØNG ÑAÏI HOÏC", "TRƯỜNG ĐẠI HỌC"),
        ("NguyÔn, V¨n", "Nguyễn, Văn"),
        ("Kinh tÕ", "Kinh tế"),
        ("Khoa häc", "Khoa học"),
        ("Giaùo duïc", "Giáo dục"),
        ("Sách về Gi¸o dôc ®¹i häc ở Hà Nội", "Sách về Giáo dục đại học ở Hà Nội"),
        ("Theo Müller, « t« g©y « nhiÔm © 2020", "Theo Müller, ô tô gây ô nhiễm © 2020"),
    ],
)
def test_old_fonts_become_unicode(typed, meant):
    assert from_legacy_fonts(typed) == meant


def test_each_paragraph_of_a_long_text_is_read_in_its_own_font():
    typed = [*[UNICODE] * 50, TCVN3, "Tôi có", VNI, "Çiftçiler için ön söz", UNICODE]
    meant = [*[UNICODE] * 51, "Tôi có", UNICODE, "Çiftçiler için ön söz", UNICODE]
    assert from_legacy_fonts("\n".join(typed)).split("\n") == meant


@pytest.mark.parametrize(
    "text",
    [
        *(UNICODE, "Tôi có", "Hóa", "Köy ön", "Müller, Jörg", "Où est le café", "Han är på väg och då"),
        *("São João não é", "¿Qué año?", "5 µm × 3 © 2020", "Ho¹, Li¹", "«non» Intel® §3"),
    ],
)
def test_other_accents_and_signs_stay(text):
    assert from_legacy_fonts(text) == text
