"""One HTML page with every plot and table, which needs no other file and runs no script."""

from datc.plots.report.page import write_report

__all__ = ["write_report"]
