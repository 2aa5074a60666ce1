"""A person as the oracle: the page, the notebook widget and the terminal.

A desk turns requests into calls of `Interview` and says what to show, with the figures of
`drawing`. The three front ends only draw that and send requests. Nothing here imports torch at
load, so that the page is up while torch is still loading.
"""
