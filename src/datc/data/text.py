"""A user's text, made fit to show."""

import re

# Control characters, line breaks, marks that reverse what follows, and what XML forbids.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: object) -> str:
    r"""One line, in which control characters are spelled out so that a terminal obeys none.

    Examples
    --------
    >>> print(printable("north\x1b[2J\nsüd"))
    north\x1b[2J\nsüd
    """
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))
