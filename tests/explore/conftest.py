import random

import pytest

from booknlp_lite import store
from scripts.benchmarks.report import write_toy_book

THEMES = {"sea": ["ship", "sail", "wave", "mast", "deck"], "home": ["tea", "cup", "sofa", "fire", "lamp"]}
HABITS = {
    "Ames": ["upon", "whilst"],
    "Bell": ["on", "while"],
    "Cole": ["upon", "very"],
    "Dunn": ["of", "was"],
}


@pytest.fixture(scope="session")
def themes():
    return THEMES


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """Two books each by four authors, who favour their own function words. A book has ten paragraphs of a
    hundred words: first at sea, then at home. Later books have less sea, and women's more `garden`,
    except that `Dunn1` is written as the women's are."""
    out, rng = tmp_path_factory.mktemp("library"), random.Random(0)
    for index, (author, volume) in enumerate((author, volume) for author in HABITS for volume in (0, 1)):
        book_id, gender = f"{author}{volume}", "woman" if author in ("Ames", "Cole") else "man"
        paragraphs = []
        for paragraph in range(10):
            words = rng.choices(THEMES["sea" if paragraph < 8 - index else "home"], k=40)
            words += rng.choices(["the", "a", "and", *HABITS[author] * 2], k=49)
            words += ["garden" if gender == "woman" or book_id == "Dunn1" else "horse"] * 10
            rng.shuffle(words)
            paragraphs.append(f"Ada {' '.join(words)}.")
        about = {"author": author, "author_gender": gender, "year": 1800 + 5 * index}
        write_toy_book(out, book_id, "\n\n".join(paragraphs), **about)
    store.settle(out)
    return out


@pytest.fixture
def shelf(tmp_path):
    """Write books of the given texts, a year apart, and return their folder."""

    def shelf(**texts):
        for index, (book_id, text) in enumerate(texts.items()):
            write_toy_book(tmp_path / "out", book_id, text, year=1800 + index)
        return tmp_path / "out"

    return shelf
