"""Ways to choose the next question, by the names that `strategy=` takes."""

from datc.active.strategies.adc import ADC
from datc.active.strategies.explore_consolidate import ExploreConsolidate
from datc.active.strategies.informative import Informative
from datc.active.strategies.random_pairs import RandomPairs

STRATEGIES = {
    "informative": Informative,
    "explore_consolidate": ExploreConsolidate,
    "adc": ADC,
    "random": RandomPairs,
}

__all__ = ["ADC", "STRATEGIES", "ExploreConsolidate", "Informative", "RandomPairs"]
