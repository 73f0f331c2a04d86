"""Annotations: passages go out to an annotation tool, and come back checked and compared."""

from booknlp_lite.annotation.agreement import agreement
from booknlp_lite.annotation.exporting import Export, export_annotations
from booknlp_lite.annotation.project import BadAnnotations, Project, read_annotations
from booknlp_lite.annotation.record import LAYERS, Annotated

__all__ = [
    "LAYERS",
    "Annotated",
    "BadAnnotations",
    "Export",
    "Project",
    "agreement",
    "export_annotations",
    "read_annotations",
]
