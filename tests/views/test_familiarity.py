from pathlib import Path

import numpy as np
import pytest
from samples import default, published, waves

import datc
from datc.baselines import DEC

X, y = waves(240, 64)
NEW = waves(300, 64, seed=1)[0]
NOISE = np.random.default_rng(0).normal(0, X.std(), (40, 64))
FOURTH_KIND = waves(200, 64, kinds=5, seed=2)[0][4::5]
FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(scope="module")
def model():
    return default(oracle="labels", budget=12).fit(X, y)


@pytest.fixture(scope="module")
def by_level():
    """Its answers are about the level alone."""
    level = np.arange(len(X)) // 3 % 2
    model = default(2, oracle="labels", budget=30).fit(X + 4 * level[:, None], level)
    assert model.score(X + 4 * level[:, None], level) == 1
    return model


def test_new_series_of_known_kinds_are_familiar(model):
    assert model.is_unfamiliar(NEW).mean() <= 0.02


def test_new_series_score_as_the_fitted_ones_do(model):
    quartiles = np.quantile(model.score_samples(NEW), [0.25, 0.5, 0.75])
    assert quartiles == pytest.approx([0.25, 0.5, 0.75], abs=0.12)


def test_a_usual_day_at_a_lower_height_ranks_as_strange():
    days = 3 + waves(240, 48, noise=0.03)[0]
    fitted = default().fit(days)
    assert fitted.score_samples(0.75 * days[:20]).max() < 0.02


def test_a_new_subject_is_familiar_where_the_fitted_ones_differ_as_much():
    def subjects(count, seed):
        X, rng = waves(12 * count, 64, noise=0.05, seed=seed)[0], np.random.default_rng(seed)
        habits = rng.normal(0, 0.15, (count, 16)).repeat(4, axis=1)
        return X + habits[np.arange(len(X)) // 12]

    fitted = default().fit(subjects(50, 0))
    assert fitted.is_unfamiliar(subjects(20, 1)).mean() < 0.05
    assert fitted.is_unfamiliar(FOURTH_KIND).all()


def test_the_score_is_the_share_of_fitted_series_that_are_as_strange(model):
    shares = np.arange(1, len(X) + 1) / len(X)
    assert np.sort(model.score_samples(X)) == pytest.approx(shares, abs=0.03)


@pytest.mark.parametrize(
    ("series", "aspect"),
    [
        (NOISE, "shape"),
        (FOURTH_KIND, "shape"),
        (np.zeros((5, 64)), "scale"),
        (1000 * NEW[:40], "scale"),
        (NEW[:40] / 1000, "scale"),
        (NEW[:40] + 100, "level"),
        (list(NEW[:40].repeat(4, axis=1)), "length"),
    ],
)
def test_what_is_unlike_the_fitted_series_is_flagged_whatever_the_answers(
    model, by_level, series, aspect
):
    for fitted in model, by_level:
        found = fitted.assess(series)
        assert found.off[aspect].all()
        assert found.unfamiliar.all()
        assert found.score.max() < 0.02


def test_a_copy_in_other_units_is_not_blamed_on_its_shape(model):
    summary = model.assess(np.r_[NEW[:3], NEW[:2] + 100]).summary()
    assert summary == "2 of 5 series are unlike any group. What is off: level (2)."
    assert model.assess(NEW[:3]).summary() is None


def test_an_unfamiliar_series_gets_a_flat_probability_and_still_the_nearest_cluster(model):
    series = np.r_[NEW[:9], 1000 * NEW[:9]]
    found, chances = model.assess(series), model.predict_proba(series)
    assert chances[9:] == pytest.approx(1 / 3)
    assert found.confidence == pytest.approx(chances.max(1))
    assert found.confidence[:9].min() > 0.8
    assert found.labels.tolist() == model.predict(series).tolist() == chances.argmax(1).tolist()


def test_one_cluster_is_not_sure_of_noise():
    assert default(1).fit(X[y == 0]).assess(NOISE).confidence.max() == 0.5


def test_a_loud_new_shape_does_not_pass_for_a_flat_day():
    rng = np.random.default_rng(0)
    days = np.r_[waves(80, 24, kinds=2, noise=0.05)[0], rng.normal(0, 0.03, (40, 24))]
    assert default().fit(days).assess(rng.normal(0, 0.7, (40, 24))).unfamiliar.mean() >= 0.95


@pytest.mark.parametrize("pool_size", [5000, 100])
def test_odd_series_among_the_fitted_are_marked(pool_size):
    data, odd = X.copy(), [7, 50, 90]
    data[odd] = NOISE[0], FOURTH_KIND[0], 0 * X[0]
    fitted = default(encoder__pool_size=pool_size).fit(data)
    assert fitted.unfamiliar_[odd].all()
    assert fitted.unfamiliar_.sum() <= 6
    assert fitted.confidence_[odd].max() <= 1 / 3 + 1e-6
    assert np.array_equal(fitted.is_unfamiliar(data), fitted.unfamiliar_)


def test_an_odd_series_that_an_answer_placed_keeps_its_confidence():
    interview = datc.Interview(default(budget=9), np.r_[X, NOISE[:1]])
    assert len(X) in interview.unfamiliar()
    assert interview.confidence()[-1] <= 1 / 3
    interview.assign([0, len(X)], "slow")
    fitted = interview.finish()
    assert (fitted.unfamiliar_[-1], fitted.confidence_[-1]) == (True, 1)


def test_excluded_junk_does_not_make_its_like_familiar():
    interview = datc.Interview(default(), np.r_[X, NOISE[:20]])
    assert not interview.finish().is_unfamiliar(NOISE[20:]).any()
    interview.exclude(range(len(X), len(X) + 20))
    assert interview.finish().is_unfamiliar(NOISE[20:]).all()


def test_many_idle_series_are_a_familiar_kind_and_hide_no_new_one():
    fitted = default(4).fit(np.r_[X[:90], np.zeros((150, 64))])
    assert not fitted.is_unfamiliar(np.r_[NEW[:9], np.zeros((2, 64))]).any()
    assert fitted.is_unfamiliar(FOURTH_KIND).all()


def test_overlapping_windows_do_not_make_another_recording_strange():
    rng = np.random.default_rng(0)
    first, second = (np.convolve(rng.normal(size=n), np.ones(9), "valid") for n in (900, 9000))
    fitted = default().fit(datc.cut_windows([first], window=48, stride=2))
    assert np.nanmedian(fitted.score_samples(datc.cut_windows([second], window=48))) > 0.3


@pytest.mark.parametrize("n_series", [1, 2, 3, 5])
def test_a_fit_on_very_few_series_still_judges(n_series):
    fitted = default(1).fit(X[:n_series])
    assert fitted.is_unfamiliar(np.r_[X[:1], 1000 * X[:1]]).tolist() == [False, True]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: datc.load(FIXTURES / "multiscale-1.datc"), "saved by datc 0.2"),
        (lambda: published().fit(X[:9, :6]), "multiscale"),
        (
            lambda: DEC(2).set_params(schedule__pretrain_steps=1, schedule__steps=1).fit(X[:9, :6]),
            "multiscale",
        ),
    ],
)
@pytest.mark.filterwarnings("ignore:Only")
def test_a_model_without_familiarity_says_so(make, reason):
    model, series = make(), 1000 * X[:4, :6]
    for method in "score_samples", "is_unfamiliar":
        with pytest.raises(ValueError, match=f"no familiarity.*{reason}|{reason}.*no familiarity"):
            getattr(model, method)(series)
    found = model.assess(series)
    assert (model.unfamiliar_, found.unfamiliar.any()) == (None, False)
    assert np.isnan(found.score).all()


def test_a_few_short_series_do_not_make_the_next_ones_strange():
    steps, rng = np.arange(6), np.random.default_rng(0)
    series = np.tile([np.sin(steps), np.cos(2 * steps)], (50, 1)) + rng.normal(0, 0.1, (100, 6))
    assert default(2).fit(series[:12]).is_unfamiliar(series[12:]).mean() < 0.1
