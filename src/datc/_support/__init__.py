"""Plumbing that knows nothing of series: text, output, wording and workers."""
