"""Whether the answers are enough. It rests on the low end of the accuracy interval."""

import math
from collections.abc import Sequence

from datc._support.wording import counted, listed
from datc.labelling.desk import Json

ENOUGH = 0.9  # of all series
WEAK = 0.7  # of one group's, whose interval is wider for resting on fewer answers


def advise(low: float | None, n_series: int, weak: Sequence[str], is_asked: bool) -> Json:
    """`weak` has the titles of the weak groups, and `is_asked` says whether anything was said."""
    if low is None:
        if is_asked:
            return _advice("No estimate", "Look through the groups to judge them yourself.")
        return _advice("No estimate yet", "It is made from your answers, so give a few first.")
    n_wrong = math.ceil(round((1 - low) * n_series, 6))
    risk = f"Up to about {n_wrong:,} of the {n_series:,} series may be in the wrong group."
    if low < ENOUGH:
        return _advice("Not yet", f"{risk} Go on until the low end reaches {ENOUGH:.0%}.")
    if weak:
        headline = f"Nearly: {counted(len(weak), 'group')} to check"
        return _advice(headline, f"{risk} Look through {listed(weak, 3)}.")
    more = "If that is too many, look through the most doubtful of each group."
    return _advice("Enough for most uses", f"{risk} {more}", is_enough=True)


def _advice(headline: str, text: str, is_enough: bool = False) -> Json:
    return {"headline": headline, "text": text, "is_enough": is_enough}
