"""The six files that BookNLP writes, with its columns, keys and conventions."""

from booknlp_lite.export.booknlp.options import Options
from booknlp_lite.export.booknlp.writing import export_booknlp, write_files

__all__ = ["Options", "export_booknlp", "write_files"]
