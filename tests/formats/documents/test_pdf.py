import pytest

from tests.formats.documents import files


def test_a_pdf_gives_its_title_and_authors_but_not_the_day_it_was_made(read):
    title = "Işık".encode("utf-16-be").hex()
    info = f"/Title<feff{title}>/Author(Archive; Museum)/CreationDate(D:20190304101112+03'00')"
    extracted = read(files.pdf([["words"]], info))
    assert (extracted.title, extracted.authors, extracted.date) == (
        "Işık",
        ["Archive", "Museum"],
        "",
    )


def test_a_word_broken_across_lines_and_pages_is_whole(read):
    assert read(files.pdf([["kütüp-", "hane ve araş-"], ["tırma"]])).text == "kütüphane ve araştırma"


def test_letters_drawn_after_their_line_go_back_into_their_gaps(read):
    drawn = [(0, "Ng"), (4, "i tr"), (10, "ng thành"), (2, "ườ"), (8, "ưở")]
    assert read(files.pdf([[drawn, "đọc sách"]])).text == "Người trưởng thành đọc sách"


def test_text_printed_over_other_text_is_not_shuffled_into_it(read):
    assert read(files.pdf([[[(0, "confidential papers"), (1, "DRAFT")]]])).text.count("DRAFT") == 1


def test_accents_that_tex_draws_apart_join_their_letters(read):
    assert read(files.pdf([["˙Izmir’de ¨o˘grenci ¸calı¸sması"]])).text == "İzmir’de öğrenci çalışması"


@pytest.mark.parametrize("before", [b"", b"Warning: headers already sent\n"])
def test_blank_pages_and_leading_junk_need_no_ocr(read, before):
    assert read(before + files.pdf([[], ["words"], []]), ocr=False).text == "words"


@pytest.mark.parametrize("order", [1, -1], ids=["accent last", "accent first"])
def test_an_accent_joins_the_letter_that_it_is_drawn_over(read, order):
    def accented(column, letter, accent):
        return [(column, letter), (column, accent)][::order]

    line = [(0, "bu"), *accented(2, "g", "˘"), (3, "day"), *accented(7, "o", "¨"), *accented(8, "u", "´"), (10, "a`")]
    assert read(files.pdf([[line]])).text == "buğday öú a`"


def test_what_was_typed_into_a_form_follows_its_label(read):
    def field(row, value, flags=0):
        box = f"[150 {716 - 14 * row} 400 {730 - 14 * row}]"
        return f"/Type/Annot/Subtype/Widget/FT/Tx/T(f{row})/Ff {flags}/V({value})/Rect{box}"

    fields = [field(3, "Ali Kaya"), field(0, "Wheat"), field(6, "secret", 8192)]
    form = files.pdf([["Title:", "", "", "Author:", "", "", "Password:"]], annotations=fields)
    assert read(form).text.split() == ["Title:", "Wheat", "Author:", "Ali", "Kaya", "Password:"]
