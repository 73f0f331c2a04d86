import pytest

from booknlp_lite.report import write_report
from scripts.benchmarks.report import toy_rows, write_rows

TEXT = "Ada met her father, Ben the miller. Ada met Cora, his wife. Ada met Dan."
CONVERSE = {"parent": "child", "spouse": "spouse", "sibling": "sibling"}


@pytest.fixture(scope="module")
def family_page(tmp_path_factory, markup):
    out = tmp_path_factory.mktemp("family") / "out"
    rows = toy_rows(TEXT, {"Ada": "she", "Ben": "he", "Cora": "she", "Dan": "he"})
    rows["characters"][1] |= {"occupation": "miller", "occupation_token_id": 7, "occupation_confidence": 0.8}
    rows["characters"][3] |= {"name": markup, "occupation": markup}
    for one, relation, other, token in [(1, "parent", 0, 3), (1, "spouse", 2, 14), (0, "spouse", 3, None)]:
        said = {"token_id": token, "confidence": 0.75 if token else 1, "is_corrected": not token}
        rows["relations"].append({"character_id": one, "relation": relation, "other_id": other} | said)
        rows["relations"].append(
            {"character_id": other, "relation": CONVERSE[relation], "other_id": one} | said
        )
    write_rows(out, "mill", TEXT, rows)
    return write_report(out, out.with_name("pages")).pages["mill"]


def test_the_tree_the_list_and_the_cast_open_their_evidence(visit, click, family_page, markup):
    page = visit(family_page)
    height = {
        name: page.locator(f"#family-figure text:text-is('{name}')").bounding_box()["y"]
        for name in ("Ada", "Ben", "Cora")
    }
    assert height["Ben"] == pytest.approx(height["Cora"], abs=1) and height["Ben"] < height["Ada"]
    assert page.locator("#family-figure svg a").count() == 2  # A correction has no passage.
    assert page.locator("#tie-list tbody td").all_text_contents()[-4:] == [
        "Ada",
        "spouse",
        markup,
        "corrected",
    ]
    for link, word in [
        (lambda: page.locator("#family-figure svg a").first.dispatch_event("click"), "father"),
        ("#tie-list a:text-is('spouse')", "wife"),
        ("#cast-list a:text-is('miller')", "miller"),
    ]:
        click(page, link)
        assert page.locator("#found mark").all_text_contents() == [word]
