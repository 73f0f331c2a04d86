import csv
import gzip
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from booknlp_lite.errors import BadInput
from booknlp_lite.readers.sheets import read_sheet

SHEET = "Book_ID,Title,Year of First Publication,Sex,Genre\nbell,“Zoë”,1865,F,tale\n007,Oars,,m,\n"
ROWS = [
    (("bell",), {"title": "“Zoë”", "year": 1865, "author_gender": "woman", "Genre": "tale"}),
    (("007",), {"title": "Oars", "year": None, "author_gender": "man", "Genre": None}),
]


def rows(path, **columns):
    return [(row.ids, row.values) for row in read_sheet(path, **columns)]


@pytest.mark.parametrize(
    "content",
    [
        SHEET,
        SHEET.encode("utf-8-sig"),
        SHEET.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        SHEET.replace(",", "\t").encode("utf-16"),
        SHEET.replace("\n", "\r"),
        SHEET.replace(",", ",\u00a0"),
        SHEET.replace(",", ", "),
        "sep=;\n" + SHEET.replace(",", ";"),
        "My novels,,,,\n\n" + SHEET + ",,,,\n",
        "," + SHEET.replace("\nbell", "\n0,bell").replace("\n007", "\n1,007").replace("1865", "1865.0"),
        "\n".join(";".join(f'"{cell}"' for cell in line.split(",")) for line in SHEET.splitlines()),
        gzip.compress(SHEET.encode()),
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(write, content):
    assert rows(write("sheet.csv", content)) == ROWS


def test_a_workbook_is_read_from_the_first_sheet_with_an_id(tmp_path):
    workbook = Workbook()
    workbook.active.append(["Read the next tab"])
    sheet = workbook.create_sheet()
    for row in (
        SHEET.split("\n")[0].split(","),
        ["bell", "“Zoë”", 1865, "F", "tale"],
        ["007", "Oars", None, "m"],
    ):
        sheet.append(row)
    workbook.save(tmp_path / "sheet.xlsx")
    assert rows(tmp_path / "sheet.xlsx") == ROWS


@pytest.mark.parametrize(
    ("cell", "year"),
    [
        *((cell, 1865) for cell in ("[1865?]", "c1865", "1865-66", "26/11/1865", "1865,0", "1,865")),
        *((cell, None) for cell in ("NA", "9999", "18--", "[186-?]", "n.d.", "unknown")),
    ],
)
def test_years_as_catalogues_write_them(write, cell, year):
    assert rows(write("a.tsv", f"id\tdate\na\t{cell}"))[0][1] == {"year": year}


def test_an_estimate_stands_in_for_an_unknown_first_edition(write):
    sheet = write("a.csv", "filename,xmlid,reference-year,first-edition\na_b,a,1840,NA\nc_d,c,1850,1851")
    assert [(ids, values["year"]) for ids, values in rows(sheet)] == [
        (("a_b", "a"), 1840),
        (("c_d", "c"), 1851),
    ]


@pytest.mark.parametrize("year", ["first_published", "Year of publication", "Publication date"])
def test_a_telling_name_outranks_a_vague_one_and_the_choice_is_told(write, year):
    sheet, used = write("a.csv", f"id,date,gender,{year},Gender of author\na,2019-03-04,M,1815,F"), {}
    [(_, values)] = rows(sheet, on_columns=used.update)
    assert (values["year"], values["author_gender"], values["date"]) == (1815, "woman", "2019-03-04")
    assert used == {"id": "id", "year": year, "author_gender": "Gender of author"}


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    workbook = Workbook()
    for row in (["Novels"], ["id", "year", "author"], [], ["a", 1850, "Vane"], ["b", 1851], ["c", 1852]):
        workbook.active.append(row)
    for cells in ("A1:C1", "A2:A3", "B2:B3", "C4:C5"):
        workbook.active.merge_cells(cells)
    workbook.save(tmp_path / "a.xlsx")
    assert [values["author"] for _, values in rows(tmp_path / "a.xlsx")] == ["Vane", "Vane", None]


def test_the_user_can_name_the_columns(write):
    sheet = write("a.csv", "novel,year,written,who\nbell,1990,1865,F")
    assert rows(sheet, id_column="Novel", year_column="written", gender_column="who") == [
        (("bell",), {"year": 1865, "author_gender": "woman", "sheet_year": "1990"})
    ]


def test_a_title_in_a_scripts_tsv_can_open_with_a_quotation_mark(write):
    assert [v["title"] for _, v in rows(write("a.tsv", 'id\ttitle\na\t"Row" he said\nb\t"Oars'))] == [
        '"Row" he said',
        '"Oars',
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("novel,year\na,1865", "The columns are: novel, year"),
        ("id,year\n3.9E+13,1865", "line 2: a spreadsheet has rounded"),
        ("id,year\na,1865\nb,3/4/65", "line 3: '3/4/65' is not a year"),
        ("id,gender\na,1", "line 2: '1' is not a gender"),
        ("id,author,year\na,Anon, Ann,1865", "line 2 has more cells"),
        ('id,title\na,"Oars\nb,Bell', "line 2 has a stray or unclosed"),
        ("id,year,first_published\na,1815,1815\nb,1990,1815", "line 3: 'first_published' and 'year' differ"),
        ("id,gender,sex\na,F,M", "--gender-column"),
        ("id,date\na,2019-03-04", "--year-column"),
        ("id,year,Year\na,1865,1866", "two columns"),
        ({"xl/workbook.xml": "<"}, "damaged"),
    ],
)
def test_an_unclear_sheet_is_refused_with_the_place(write, refusal, content, cause):
    assert cause in refusal(write("a.csv", content), rows)


def test_a_hathifile_is_streamed(write, refusal):
    cells = [""] * 26
    cells[:5] = "uc1.$b39", "allow", "pd", "000004678", "v.2"
    cells[11], cells[16], cells[25] = '"Row" he said / by Ann Anon.', "9999", "Anon, Ann, 1858-1917."
    path = write("hathi_full.txt.gz", gzip.compress("\t".join(cells).encode() + b"\ncut\toff"))
    ids, _, values = next(read_sheet(path))
    assert ids == ("uc1.$b39",)
    assert [values[name] for name in ("title", "author", "year", "record_id", "volume")] == [
        *('"Row" he said', "Anon, Ann", None, "4678", "v.2")
    ]
    assert "line 2 has 2 columns" in refusal(path, rows)


def test_a_hathifile_saved_from_a_spreadsheet_reads_the_same(write):
    cells = ["mdp.1", "deny", "ic", "7", *[""] * 12, "1865", *[""] * 8, "Anon, Ann"]
    saved = write("a.csv", ";".join(f'"{cell}"' for cell in cells))
    assert rows(saved) == rows(write("a.txt", "\t".join(cells)))
    assert rows(saved)[0][1]["year"] == 1865


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(',;\t"\n|x ', max_size=8), st.sampled_from(",;\t"))
def test_any_cell_that_a_spreadsheet_writes_comes_back(tmp_path_factory, middle, separator):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows([["id", "note"], ["a", f"a{middle}z"]])
    path = tmp_path_factory.getbasetemp() / "cell.csv"
    path.write_bytes(saved.getvalue().encode())
    assert rows(path) == [(("a",), {"note": f"a{middle}z"})]


def test_a_point_that_may_mark_thousands_is_refused_with_its_line(write):
    with pytest.raises(BadInput, match=r"a\.csv: line 3: 'copies' is 1\.200.* 1200, .* 1\.2000"):
        rows(write("a.csv", "id;copies\na;750\nb;1.200\nc;\nd;12.500"))


@pytest.mark.parametrize("other", ["0.125", "4.5", "1.2000", "1234.567", "3,000", "lost"])
def test_another_cell_settles_what_the_point_marks(write, other):
    sheet = write("a.csv", f"id;title;score\na;1.001;1.200\nb;;{other}")
    assert [values["score"] for _, values in rows(sheet)] == ["1.200", other]


def test_a_workbook_s_decimals_are_not_in_doubt(tmp_path):
    workbook = Workbook()
    for row in (["id", "score"], ["a", 1.125]):
        workbook.active.append(row)
    workbook.save(tmp_path / "sheet.xlsx")
    assert rows(tmp_path / "sheet.xlsx") == [(("a",), {"score": "1.125"})]
