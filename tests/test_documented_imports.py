"""Programs that follow the user docs of release 0.1.0 keep working."""

from pkgutil import resolve_name

import pytest

DOCUMENTED = {
    "booknlp_lite": "BookNLPError Pipeline annotate prepare read_table read_text run",
    "booknlp_lite.annotation": "agreement export_annotations",
    "booknlp_lite.api": "load_book",
    "booknlp_lite.booknlp": "BookNLP main",
    "booknlp_lite.explore": "document_terms topics",
    "booknlp_lite.export.graphs": "export_graphs",
    "booknlp_lite.interop.importer": "import_booknlp",
    "booknlp_lite.measures": "book_graph measure_gender query sample_attributions save_sample score_verdicts",
    "booknlp_lite.readers": "SAMPLE read_book",
    "booknlp_lite.report": "write_report",
    "booknlp_lite.retrain": "evaluate train",
    "booknlp_lite.stages.stage": "BookStage Layer",
    "booknlp_lite.store": "Snapshot connect",
}


@pytest.mark.parametrize("module", DOCUMENTED)
def test_what_the_docs_showed_still_imports(module):
    for name in DOCUMENTED[module].split():
        assert resolve_name(f"{module}:{name}")
