import pytest

from booknlp_lite import explore, measures
from booknlp_lite.report import write_report

CAST = {"Ada": "she", "Ben": "he", "Milton": "he"}


@pytest.fixture(scope="module")
def out(module_shelf):
    def allude(rows):
        rows["characters"][2]["is_alluded"] = True

    story = ("“Well,” Ada called.", "“Yes,” Ben answered.", "“Hail,” Milton chanted. Milton rhymed.")
    module_shelf.story("a", *story, cast=CAST, amend=allude)
    return module_shelf.out


@pytest.mark.parametrize(("alluded", "share", "n_tied"), [(False, 1 / 2, 2), (True, 1 / 4, 3)])
def test_the_alluded_to_are_left_out_unless_kept(out, values, alluded, share, n_tied):
    gender = measures.measure_gender(out, alluded=alluded, n_words=5)
    assert values(gender)["attention"] == share
    assert ("rhymed" in set(gender.details["words"].lemma)) == alluded
    assert gender.provenance["settings"]["alluded"] == alluded
    assert gender.provenance.get("n_alluded_left_out") == (None if alluded else 1)
    assert ("only alluded to" in gender.methods) != alluded
    assert values(measures.measure_networks(out, alluded=alluded))["n_characters"] == n_tied
    assert len(measures.book_graph(out, "a", alluded=alluded)) == n_tied
    for source in ("roles", "speech"):
        assert (
            len(explore.document_terms(out, unit="character", source=source, alluded=alluded).units) == n_tied
        )


def test_the_report_names_them_and_does_not_count_them(out, cli, tmp_path):
    page = write_report(out, tmp_path).pages["a"]
    text = page.read_text("utf-8")
    assert (
        "only alluded to: Milton" in text
        and "<b>50.0%</b> women" in text
        and 'data-value="Milton"' not in text
    )
    assert "only alluded to" in (tmp_path / "index.html").read_text("utf-8")
    cli("report", out, "-o", tmp_path, "--alluded")
    text = page.read_text("utf-8")
    assert "only alluded to" not in text and "<b>25.0%</b> women" in text and 'data-value="Milton"' in text
