from booknlp_lite.report import write_report
from scripts.benchmarks.report import toy_rows, write_rows

TEXT = "Ada sat in Hall. Ben ran to Hall. Ada came from Wood."


def test_a_mark_opens_the_passages_that_put_its_character_in_its_place(tmp_path, visit, click, markup):
    rows = toy_rows(TEXT, {"Ada": "she", "Ben": "he"})
    rows["places"] = [{"entity_id": i, "name": name, "aliases": []} for i, name in ((7, markup), (8, "Wood"))]
    for who, place, token in ((0, 7, 3), (1, 7, 8), (0, 8, 13)):
        row = rows["tokens"][token] | {"entity_id": place, "mention_id": len(rows["mentions"])}
        rows["mentions"].append(row)
        relation = rows["tokens"][token - 1]["word"]
        rows["whereabouts"].append(row | {"character_id": who, "relation": relation, "confidence": 0.8})
    write_rows(tmp_path / "out", "b", TEXT, rows)
    page = visit(write_report(tmp_path / "out", tmp_path / "pages", book_ids=["b"]).pages["b"])
    assert page.locator("#places-figure svg a").count() == 3
    click(page, "#places-figure svg a[aria-label*='Wood']")
    assert page.text_content("#passages h2") == "1 sighting · Ada · Wood · 0% to 100%"
    assert page.locator("#found mark").all_text_contents() == ["Wood"]
    assert page.text_content("#found li a").endswith("Ada, 80% sure · from Wood")
    page.keyboard.press("Escape")
    click(page, "#places-figure svg a[aria-label*='Ben']")
    assert page.text_content("#found li a").endswith(f"to {markup}")
