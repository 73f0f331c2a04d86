import pytest

import booknlp_lite


@pytest.fixture(scope="session")
def annotate():
    def annotate_paragraphs(*paragraphs, **options):
        return booknlp_lite.annotate(text="\n\n".join(paragraphs), **options)

    return annotate_paragraphs


@pytest.fixture(scope="session")
def pipeline():
    return booknlp_lite.Pipeline(threads=1, device="cpu")
