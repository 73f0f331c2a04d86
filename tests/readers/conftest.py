import textwrap
import zipfile

import pytest

from booknlp_lite import BookNLPError
from booknlp_lite.readers import SAMPLE, read_book


@pytest.fixture(scope="session")
def story():
    return SAMPLE.read_text(encoding="utf-8")


@pytest.fixture
def write(tmp_path):
    """Write text, bytes, or a dict of them as a zip."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for member, data in content.items():
                    archive.writestr(member, data)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def refusal():
    """The message for a file that must be refused, which must name it."""

    def refusal(path, read=read_book):
        with pytest.raises(BookNLPError) as raised:
            read(path)
        assert str(raised.value).startswith(f"{path}: ")
        return str(raised.value)

    return refusal


@pytest.fixture(scope="session")
def typeset(story):
    """The sample as a printer would set it: the text of each page, with heads and numbers."""

    def typeset(*, width=48, n_lines=16, gap=("",)):
        pages = []
        for chapter in story.split("\n\n\n"):
            lines = []
            for paragraph in chapter.strip().split("\n\n"):
                lines += [*(gap if lines else ()), *textwrap.wrap(paragraph, width)]
            for start in range(0, len(lines), n_lines):
                number, text = len(pages) + 1, "\n".join(lines[start : start + n_lines])
                head = f"MARGARET ASHDOWN. {number}" if number % 2 else f"{number} THE FERRY BELL."
                pages.append(f"{head}\n\n{text}" if start else f"{text}\n\n{number}")
        return pages

    return typeset
