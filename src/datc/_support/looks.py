"""What a group is called and which colour it has, on every screen and in every file.

A group's number is its cluster, as in `labels_`. Nothing else about it is a number.
"""

from string import ascii_uppercase

# Of middling lightness, so that they show on a light page and on a dark one.
_COLOURS = (
    *("3379c6", "e07b1a", "1b9467", "c9403f", "8659c0"),
    *("9a6d42", "cf559f", "718191", "8f9418", "1597ad"),
)
# From the eleventh on they return lighter, and then darker: (towards, how far).
_SHADES = ((0, 0), (255, 0.42), (0, 0.3))


def colour(index: int) -> str:
    """Groups take these in the order opened, and then the clusters that nobody opened.

    Examples
    --------
    >>> colour(0), colour(10)
    ('#3379c6', '#89b1de')
    """
    turn, hue = divmod(int(index), len(_COLOURS))
    towards, share = _SHADES[turn % len(_SHADES)]
    parts = (round(part + share * (towards - part)) for part in bytes.fromhex(_COLOURS[hue]))
    return f"#{bytes(parts).hex()}"


def stand_in_name(index: int) -> str:
    """For a group that was opened without a name.

    Examples
    --------
    >>> stand_in_name(2), stand_in_name(26)
    ('Group C', 'Group AA')
    """
    turn, letter = divmod(index, len(ascii_uppercase))
    return (stand_in_name(turn - 1) if turn else "Group ") + ascii_uppercase[letter]


def cluster_title(cluster: int, name: str | None = None) -> str:
    return f"Cluster {cluster}" + (f" ({name})" if name else "")
