"""The six files that BookNLP writes, with its columns, keys and conventions."""

from booknlp_lite.interop.writer.options import Options
from booknlp_lite.interop.writer.writing import export_booknlp, write_files

__all__ = ["Options", "export_booknlp", "write_files"]
