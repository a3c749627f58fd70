import pytest

from classifier.languages.alphabets import name_key, title_key


@pytest.mark.parametrize(
    ("language", "titles"),
    [
        ("tr", "Cuma|Çağ|Dağ|Dahi|Hazine|Irmak|ışık|İbrik|Kâğıt|kalem|Ozan|Ödül|Su|Şal|Uzak|Üç"),
        ("vi", "An|Áo|Ăn|Âm|Du|Đá|Em|Êm|ma|mà|mả|mã|má|mạ|ma quỷ|Ong|Ông|Ơn|Uy|Ưa"),
        ("en", "2 cities|10 cities|“Apples”|The bee|Éclair|Egg|A rôle|Rose|Über|Ugly|Война"),
    ],
)
def test_titles_sort_as_their_alphabet_does(language, titles):
    keys = [title_key(title, language) for title in titles.split("|")]
    assert keys == sorted(set(keys))


def test_names_of_several_languages_sort_together():
    ordered = ["Cumalı, N.", "Çelik, A.", "Dương, T.", "Đặng, V.", "Işık, B.", "Ibsen, H.", "Oz, A.", "Öz, A."]
    keys = list(map(name_key, ordered))
    assert keys == sorted(set(keys))
    assert name_key("?") is None
