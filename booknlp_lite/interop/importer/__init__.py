"""BookNLP's stored output as our tables, so that `measure`, `query` and `report` work on it."""

from booknlp_lite.interop.importer.importing import ImportResult, import_booknlp

__all__ = ["ImportResult", "import_booknlp"]
