import json
from pathlib import Path

import pytest

from booknlp_lite.book.document import Document
from booknlp_lite.pipeline import Pipeline
from booknlp_lite.stages.stage import BookStage
from training import labelling
from training.corpora import labelled

CAST = {
    "book_id": "farm",
    "point_of_view": "third",
    "narrators": [],
    "tales": [],
    "relations": [],
    "characters": [
        {"name": "Ann Vane", "gender": "she", "aliases": ["Ann"]},
        {"name": "Tom Finch", "gender": "he", "aliases": ["Tom"]},
    ],
}
TEXT = 'The rain had stopped by noon.\n\nAnn met Tom, and she gave him the key.\n\n"Lock the barn," said Ann.'


@pytest.fixture
def sheet(tmp_path, monkeypatch):
    pipeline = Pipeline(threads=1)
    book = pipeline.read(Document(book_id="farm", text=TEXT))
    for stage in pipeline.stages:
        book = stage.run(book) if isinstance(stage, BookStage) else book
    monkeypatch.setattr(labelling, "_doubtful_passages", lambda *_: [(7, len(book.discourse.tokens))])
    monkeypatch.setattr(labelling, "_CONTEXT_TOKENS", 7)
    segments = book.discourse.segments
    labelling.write_sheet(tmp_path / "farm.txt", TEXT, book, labelled.novel(CAST, [], segments))
    return tmp_path / "farm.answers", segments


def test_a_sheet_s_answers_land_on_the_words_that_it_numbered(sheet):
    answers, segments = sheet
    assert 'she[1] gave him[2] the key.\n[Q3]"Lock' in answers.with_suffix(".txt").read_text()
    answers.write_text("P1 1:Ann 2:Tom 3:Ann>Tom\n")
    (passage,) = labelling.answered(answers)
    novel, words = labelled.novel(CAST, [passage], segments), segments.tokens.words(0, len(segments.tokens))
    assert [novel.meant[words.index(word)] for word in ("she", "him")] == [0, 1]
    assert (novel.speakers.tolist(), novel.addressees.tolist()) == ([0], [1])
    with pytest.raises(ValueError, match="lacks the labelled passage"):
        labelled.novel(CAST, [passage | {"crc32": 0}], segments)


@pytest.mark.parametrize("line", ["1:Ann 3:Ann>Tom", "1:Ann 2:Ann>Tom 3:Tom", "1:Anne 2:Tom 3:Ann>Tom"])
def test_answers_that_have_slipped_are_refused(sheet, line):
    sheet[0].write_text(f"P1 {line}\n")
    with pytest.raises(ValueError, match=r"farm\.answers"):
        list(labelling.answered(sheet[0]))


def test_the_stored_passages_have_an_answer_for_every_mark():
    passages = [json.loads(line) for line in Path(labelled.OWN_PASSAGES).read_text("utf-8").splitlines()]
    assert passages
    for passage in passages:
        assert all(0 <= start <= end <= passage["n_letters"] for _, start, end, *_ in passage["marks"])
        assert all(len(mark) == 4 + (mark[0] == "quote" and mark[3] != "!") for mark in passage["marks"])
