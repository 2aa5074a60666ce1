"""The loss during training."""

from collections import defaultdict
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from datc._support.looks import colour
from datc.plots.grouping import Grouping
from datc.plots.panels import FONT_SIZE, INK, MUTED, Target, make_panels, set_title


def plot_history(model: Any, *, ax: Target = None) -> np.ndarray:
    """Draw a panel for each phase of training, with the loss and its terms at every step.

    Parameters
    ----------
    model : fitted datc estimator, or a Grouping of one
    ax : Axes, array of Axes or Figure, optional
        As for `plot_clusters`.

    Returns
    -------
    ndarray of Axes
    """
    history = getattr(model.model if isinstance(model, Grouping) else model, "history_", None)
    if not history:
        raise ValueError("The model has no training history: it is not fitted, or took no steps.")
    phases = defaultdict(list)
    for entry in history:
        phases[entry["phase"]].append(entry)
    panels = make_panels(len(phases), ax, 2.2)
    for panel, (phase, entries) in zip(panels, phases.items(), strict=True):
        names = dict.fromkeys(name for entry in entries for name in entry)
        terms = [name for name in names if name not in ("phase", "step")]
        # By position, as a phase that runs in rounds may count its steps afresh.
        for index, (name, dashes) in enumerate(zip(terms, cycle(["--", ":", "-."]))):
            look = {"color": INK} if name == "loss" else {"color": colour(index), "ls": dashes}
            values = [entry.get(name, np.nan) for entry in entries]
            panel.plot(values, label=name, linewidth=1.2, marker="." * (len(values) == 1), **look)
        set_title(panel, phase.capitalize())
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        panel.set_xlabel("step", fontsize=FONT_SIZE, color=MUTED)
        panel.legend(loc="best", fontsize=FONT_SIZE, frameon=False, labelcolor=MUTED)
    return panels
