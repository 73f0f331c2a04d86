import csv

import pytest

from tests.story import book, pipeline, story, story_file, write_out  # noqa: F401


@pytest.fixture
def read_tsv():
    def read(path):
        with open(path, encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))

    return read
