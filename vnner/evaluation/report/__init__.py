"""Writes the error analysis as one self-contained HTML page."""

from vnner.evaluation.report.page import write_report

__all__ = ["write_report"]
