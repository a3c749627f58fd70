from playwright.sync_api import expect

from tests.browser.chromium import PATIENCE_MS, assert_accessible


def test_a_folder_is_tried_from_the_browser(page, tmp_path):
    for name in ("Sağlık/ışık.txt", "Thể thao/trận đấu.txt"):
        (tmp_path / "books" / name).parent.mkdir(parents=True)
        (tmp_path / "books" / name).write_text(f"The text of {name}. " * 9000)
    page.goto("/admin/imports/")
    assert_accessible(page)
    page.get_by_label("Or a folder").set_input_files(tmp_path / "books")
    page.get_by_role("button", name="Try it first").click()
    expect(page.get_by_role("button", name="Import it now")).to_be_visible(timeout=PATIENCE_MS)
    expect(page.get_by_role("row", name="books/Thể thao/trận đấu.txt")).to_contain_text("Created")
    assert_accessible(page)
    assert page.errors == []


def test_an_export_is_downloaded(page):
    page.goto("/admin/export/")
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert download.value.path().read_bytes().startswith(b"PK")
