import numpy as np
import pytest

from datc._support.wording import shortened


def test_the_part_that_differs_stays_wherever_it_is():
    ids = [f"north-campus-building-{n}-electricity-meter/2024-03-{n}" for n in (17, 28)]
    for n, short in zip((17, 28), shortened(ids, 20), strict=True):
        assert (len(short), short.count(str(n))) == (20, 2)


def test_what_fits_is_left_alone():
    assert shortened([3, "M00/2024-03-05"]) == ["3", "M00/2024-03-05"]
    assert shortened([]) == []


def test_a_difference_inside_a_long_word_stays():
    ids = [f"{'x' * 30}{letter}{'x' * 30}" for letter in "ab"]
    assert shortened(ids, 12) == ["…xxxax…xxxxx", "…xxxbx…xxxxx"]


@pytest.mark.parametrize("seed", range(20))
def test_different_ids_never_read_alike(seed):
    rng = np.random.default_rng(seed)
    ids = ["".join(rng.choice(list("a1-…"), rng.integers(1, 14))) for _ in range(200)]
    assert len(set(shortened(ids, int(rng.integers(2, 9))))) == len(set(ids))
