"""Static pages about a collection and its books, which open offline."""

from booknlp_lite.report.site import Report, write_report

__all__ = ["Report", "write_report"]
