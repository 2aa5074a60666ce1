"""What the screen of disagreements shows: the questions in dispute, and how far people agree."""

from collections import Counter
from typing import TYPE_CHECKING, Any

from datc._support.wording import percent
from datc.active.agreement import agreement, describe_kappa, disagreements, title_of
from datc.answers.sheet import WORDS
from datc.data.panel import row_of
from datc.labelling.desk import Json
from datc.labelling.drawing.catalogue import Catalogue
from datc.labelling.roster import label_of

if TYPE_CHECKING:
    import pandas as pd

    from datc.active.snapshot import Snapshot

_SHOWN, _LONGEST_ID = 40, 30


def describe_annotators(snapshot: "Snapshot", ids: "pd.Index", catalogue: Catalogue) -> Json | None:
    """None for someone who works alone. Of many disagreements, the first few are drawn."""
    standing = snapshot.standing
    if len(standing.annotators) < 2 and not standing.settled:
        return None
    answers, rates = snapshot.answers(), snapshot.error_rates()
    disputes = disagreements(answers, snapshot.settlements(), snapshot.excluded())

    def verdict(said: bool | str | None) -> Json:
        if isinstance(said, str):
            group = label_of(standing.find(said)[0], standing)
            return {"words": group["title"], "group": group, "same": None}
        return {"words": WORDS[said], "group": None, "same": said}

    def dispute(a: Any, b: Any, said: dict, is_settled: bool, settled_as: Any) -> Json:
        rows = [row_of(ids, one) for one in (a, b) if one is not None]
        return {
            "rows": rows,
            "series": catalogue.members(rows, _LONGEST_ID),
            "answers": [{"annotator": title_of(who), **verdict(one)} for who, one in said.items()],
            "settled": verdict(settled_as) if is_settled else None,
        }

    return {
        "n_open": int((~disputes["is_settled"]).sum()),
        "n_disputes": len(disputes),
        "disputes": [dispute(*one) for one in disputes[:_SHOWN].itertuples(index=False)],
        "people": [
            [title_of(who), f"{count:,}", percent(rates[who]) if who in rates else "unknown"]
            for who, count in Counter(one.annotator for one in answers).items()
        ],
        "pairs": describe_kappa(agreement(answers)),
    }
