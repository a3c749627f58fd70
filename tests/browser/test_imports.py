from playwright.sync_api import expect

from tests.browser.chromium import PATIENCE_MS, assert_accessible


def send(page, name, content, button):
    page.get_by_label("Mended file" if "mended" in button else "Collection", exact=True).set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": content.encode("cp1254")}
    )
    page.get_by_role("button", name=button, exact=True).click()


def tile(page, name):
    return page.locator(".cm-tile").filter(has_text=name).locator("strong")


def test_a_list_with_unknown_headings_is_mapped_tried_and_imported_once(page, demo):
    page.goto("/admin/imports/")
    rows = "Çınarın gölgesi;Yaşlı bir ağaç, bir köy, üç kuşak;Öykü\nIşıklı şehir;Gece, yağmur ve ışık;Öykü\n"
    send(page, "own.csv", "Kitabın İsmi;Kısa Tanıtım;Alan\n" + rows, "Try it first")
    expect(page.get_by_text("Nothing could be imported")).to_contain_text("“Kitabın İsmi”, “Kısa Tanıtım”, “Alan”")
    expect(page.get_by_text("Read as windows-1254")).to_be_visible()
    expect(page.get_by_role("row", name="Kısa Tanıtım").first).to_contain_text("Gece, yağmur ve ışık")

    for heading in ("Kitabın İsmi", "Alan"):
        page.get_by_label(heading).select_option(label="Date")
    page.get_by_role("button", name="Try it with these choices").click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing was done")
    page.get_by_label("Kitabın İsmi").select_option(label="Title")
    page.get_by_label("Alan").select_option(label="Topics")
    page.get_by_role("button", name="Try it with these choices").click()
    expect(page.get_by_role("region", name="Sample rows")).to_contain_text("Çınarın gölgesi")
    expect(page.get_by_role("region", name="Rows", exact=True)).to_contain_text("Işıklı şehir")
    expect(page.get_by_text("give no title, text or topic: Kısa Tanıtım.")).to_be_visible()
    expect(page.locator("#new-topics .cm-chip")).to_have_text(["Öykü"])
    assert_accessible(page)

    page.get_by_label("Kısa Tanıtım").select_option(label="Abstract")
    page.get_by_role("button", name="Import it now").dblclick()
    expect(page.get_by_role("button", name="Import a mended file")).to_be_visible()
    expect(tile(page, "Created")).to_have_text("2")
    expect(page.get_by_text("Nothing in the library was changed")).to_have_count(0)
    expect(page.locator(".cm-error")).to_have_count(0)
    assert demo.sql("SELECT count(*) FROM library_import WHERE name = 'own.csv' AND NOT dry_run") == [(1,)]
    assert demo.sql("SELECT abstract FROM library_document WHERE title = 'Işıklı şehir'") == [("Gece, yağmur ve ışık",)]


def test_a_corrected_list_names_its_repeats_and_is_imported_as_a_mended_file(page, demo):
    first = "Sıra;Başlık;Yıl\n1;;1990\n2;Söğüdün türküsü;1991\n3;Kırlangıç yuvası;1992\n"
    mended = "Sıra;Başlık;Yıl\n1;Söğüdün türküsü;1991\n2;Kırlangıç yuvası;1993\n"
    page.goto("/admin/imports/")
    send(page, "first.csv", first, "Import")
    expect(page.get_by_text("Partly failed")).to_be_visible()
    earlier = page.url
    page.goto("/admin/imports/")
    send(page, "second.csv", mended, "Try it first")
    expect(page.get_by_role("link", name="which the library already held: 2.")).to_be_visible()
    expect(page.get_by_role("link", name="Open the earlier document, Kırlangıç yuvası")).to_be_visible()

    page.goto(earlier)
    assert_accessible(page)
    send(page, "second.csv", mended, "Import a mended file")
    expect(page.get_by_role("link", name="Mends first.csv")).to_be_visible()
    expect(tile(page, "Updated")).to_have_text("2")
    assert demo.sql("SELECT date FROM library_document WHERE title = 'Kırlangıç yuvası'") == [("1993",)]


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
