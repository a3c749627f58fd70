from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible
from tests.importing import zipped
from tests.samples import demo_records

DROP = """async (text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "dropped.txt"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def row(page, name):
    return page.get_by_role("listitem").filter(has_text=name).last


def test_files_and_a_zip_show_their_topics_without_a_reload(page):
    turkish, vietnamese = demo_records("tr")[0], demo_records("vi")[0]
    page.goto("/admin/upload/")
    page.evaluate("window.sameLoad = true")
    page.locator("[type=file]").set_input_files(
        [
            file("<b>haber.txt", f"{turkish['text']} Son.".encode()),
            file("box.zip", zipped({"inside.txt": vietnamese["text"] + " Hết."})),
            file("broken.pdf", b"%PDF-1.4\nbroken"),
            file("empty.txt", b""),
        ]
    )
    expect(page.get_by_role("status")).to_have_text("2 of 4 done, 2 with failures")
    for name in ("<b>haber.txt", "inside.txt"):
        expect(row(page, name)).to_contain_text("Archived")
        expect(row(page, name).locator(".cm-topic")).to_have_count(1)
    expect(row(page, "broken.pdf")).to_contain_text("Failed")
    expect(row(page, "empty.txt")).to_contain_text("it has no bytes")
    assert "400" in page.errors.pop()
    assert page.evaluate("window.sameLoad")
    assert_accessible(page)

    row(page, "<b>haber.txt").get_by_role("link", name="Open").click()
    expect(page.get_by_role("heading", name="Catalogue entry")).to_be_visible()
    page.go_back()
    expect(row(page, "<b>haber.txt")).to_contain_text("Archived")


def test_a_file_dropped_twice_is_kept_once(page):
    page.goto("/admin/upload/")
    for count in (1, 2):
        page.evaluate(DROP, "A few words that were dropped on the page.")
        expect(page.get_by_role("status")).to_have_text(f"{count} of {count} done")
    expect(row(page, "dropped.txt")).to_contain_text("The library already holds this file.")


def test_a_dropped_folder_gives_the_files_at_every_depth_but_not_the_systems_own(page, tmp_path):
    (tmp_path / "deeper").mkdir()
    for name in ("upper.txt", "deeper/lower.txt", ".DS_Store", "deeper/Thumbs.db"):
        (tmp_path / name).write_text(f"These words lay in a folder, as {name}.")
    page.goto("/admin/upload/")
    # Only a drop that the browser makes itself can hold a folder.
    browser = page.context.new_cdp_session(page)
    dragged = {"items": [], "files": [str(tmp_path)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": step, "x": 700, "y": 200, "data": dragged})
    expect(page.get_by_role("status")).to_have_text("2 of 2 done")
    for name in ("upper.txt", "lower.txt"):
        expect(row(page, name).get_by_role("link", name="Open")).to_be_visible()


def test_a_zips_counts_and_rows_agree(page):
    mixed = {f"{n:02}.txt": f"The text of leaflet {n}." for n in range(31)}
    mixed |= {"again.txt": mixed["00.txt"], "z-empty.txt": ""}
    twice = {"one.txt": "The same leaflet.", "copy.txt": "The same leaflet."}
    broken = {"a.pdf": b"%PDF-1.4 first", "b.pdf": b"%PDF-1.4 second"}
    page.goto("/admin/upload/")
    packed = {"mixed.zip": mixed, "twice.zip": twice, "broken.zip": broken}
    page.locator("[type=file]").set_input_files([file(name, zipped(files)) for name, files in packed.items()])
    expect(page.get_by_role("status")).to_have_text("1 of 3 done, 2 with failures")
    page.locator("[type=file]").set_input_files(file("broken-again.zip", zipped(broken)))
    expect(page.get_by_role("status")).to_have_text("1 of 4 done, 3 with failures")

    expect(page.locator(".cm-job .cm-badge")).to_have_text(["Partly failed", "Done", "Failed", "Failed"])
    expect(page.locator(".cm-job").first).to_contain_text("Created: 31 · Updated: 0 · Duplicates: 1 · Failed: 1")
    expect(row(page, "z-empty.txt")).to_contain_text("it has no bytes")
    expect(page.locator(".cm-within").nth(1).get_by_text("Duplicate", exact=True)).to_have_count(1)
