"""What `compare` runs, records and reuses."""

import json

import numpy as np
import pytest
from baselines.support import shapes
from benchmark.support import OUTCOME, QUICK_PAPER, Probe, dataset
from pandas.testing import assert_frame_equal
from sklearn.cluster import KMeans
from sklearn.metrics import rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from datc import DeepActiveTimeSeriesClustering
from datc.baselines import DEC
from datc.benchmark import Dataset, Method, Results, compare
from datc.benchmark.scores import score
from datc.sktime import SktimeClusterer


def keys_run(*args, **options):
    """The keys of the runs that were done rather than reused."""
    done = []
    compare(*args, on_run=lambda row, *counts: done.append(row["key"]), **options)
    return done


def test_a_run_is_the_fit_that_a_user_would_get():
    X, y = shapes(noise=2)
    run = compare(Dataset("noisy", X, y), "datc", 8, seeds=2).runs.iloc[1]
    model = DeepActiveTimeSeriesClustering(3, oracle="labels", budget=8, random_state=1).fit(X, y)
    assert run["ri"] == rand_score(y, model.labels_) < 1
    assert run["questions"] == model.n_queries_ == 8
    assert run["constraints"] == model.constraints_.n_must_link + model.constraints_.n_cannot_link
    assert json.loads(run["parameters"])["DeepActiveTimeSeriesClustering"]["random_state"] == 1
    assert "torch" in run["versions"]
    assert run[["seconds", "cpu_seconds", "peak_memory_mb"]].min() > 0


def test_scores_worked_out_by_hand():
    scores = score(np.array([0, 0, 0, 1, 1, 2]), np.array([5, 5, 7, 7, 7, 7]))
    assert scores["ri"] == pytest.approx(8 / 15)
    assert scores["acc"] == pytest.approx(4 / 6)
    assert scores["f1"] == pytest.approx((4 / 5 + 2 / 3 + 0) / 3)
    assert np.isnan(scores["auc"])
    leaning = np.array([0.9, 0.4, 0.6, 0.1])
    assert score(np.array([0, 0, 1, 1]), leaning > 0.5, leaning)["auc"] == 0.75


def test_majority_f1_lets_a_class_have_two_clusters_and_leaves_out_tiny_classes():
    y, labels = np.repeat([0, 1, 2], [20, 10, 2]), np.repeat([0, 1, 2], [10, 10, 12])
    assert score(y, labels)["majority_f1"] == pytest.approx((1 + 20 / 22) / 2)


def test_only_methods_that_ask_run_once_for_each_budget():
    methods = [QUICK_PAPER, "kmeans(seeds=2)"]
    runs = compare(dataset(), methods, ["4", 0.2, "max(5, 10%)"], seeds=1).runs
    assert runs["budget"].tolist() == ["4", "20%", "max(5, 10%)", "", ""]
    assert runs["questions"].tolist() == [4, 6, 5, 0, 0]


def test_an_ablation_is_one_method_with_alternatives():
    grid = "M=datc(strategy=informative|random, strategy__transitivity=true|false)"
    runs = compare(dataset(), grid, 20, seeds=1).runs.set_index("method")
    assert runs.index[-1] == "M (strategy=random, transitivity=False)"
    assert (runs["constraints"] > runs["questions"]).tolist() == [True, False, True, False]


def test_the_published_margin_is_marked_as_tuned():
    data = [dataset("GunPoint"), dataset("other", seed=1)]
    results = compare(data, "P=" + QUICK_PAPER.replace("(", "(delta=published, "), 3, seeds=1)
    settings = [json.loads(text).popitem()[1] for text in results.runs["parameters"]]
    assert [one["delta"] for one in settings] == [2, 1]
    assert results.table().header[1] == "P†"


@pytest.mark.filterwarnings("ignore:The answers")
def test_simulated_mistakes_are_counted_and_repeatable():
    def run(**mistakes):
        return compare(dataset(), "datc(strategy=random)", 60, seeds=1, **mistakes).runs.iloc[0]

    first, truthful = run(wrong=0.3, unsure=0.1), run()
    assert 10 < first["wrong_answers"] < 28
    assert 1 < first["unsure_answers"] < 12
    assert first[OUTCOME].tolist() == run(wrong=0.3, unsure=0.1)[OUTCOME].tolist()
    assert (truthful["wrong_answers"], truthful["ri"]) == (0, 1)


def test_train_test_fits_one_part_and_scores_the_other():
    X, y = shapes()
    y[21:] = np.sort(y[21:])  # only the test part's labels are nonsense
    methods = ["datc", "kmeans", "DBSCAN"]
    runs = compare(Dataset("split", X, y, 21), methods, 0.5, 1, protocol="train-test").runs
    assert runs["questions"][0] == 10
    assert runs["ri"][:2].tolist() == [rand_score(y[21:], np.arange(9) % 3)] * 2
    assert "no predict" in runs["error"][2]


def test_without_a_stored_split_the_oracle_still_answers_about_the_right_series():
    runs = compare(dataset(), "datc", 12, 1, protocol="train-test").runs
    assert runs[["n_series", "ri"]].to_numpy().tolist() == [[21, 1]]


def test_foreign_clusterers_get_unequal_series_with_gaps_in_their_own_form():
    X, y = shapes(channels=2, length=40)
    X = [one[:, :: 1 + row % 2].copy() for row, one in enumerate(X)]
    X[0][0, 3] = np.nan
    asking = DeepActiveTimeSeriesClustering()
    methods = {
        "by name": "AgglomerativeClustering",
        "by path": "sklearn.cluster.BisectingKMeans",
        "object": KMeans(n_init=3),
        "sktime": "sktime.clustering.k_means.TimeSeriesKMeans(metric=euclidean)",
        "adapter": SktimeClusterer(asking),
        "pipeline": make_pipeline(FunctionTransformer(), asking),
    }
    runs = compare(Dataset("ragged", X, y), methods, 5, seeds=1).runs
    assert runs["ri"].tolist() == [1] * 6
    assert runs["questions"].tolist() == [0, 0, 0, 0, 5, 5]


def test_an_interrupted_comparison_goes_on_where_it_stopped(tmp_path):
    def interrupt(row, done, total):
        if done == 2:
            raise KeyboardInterrupt

    data = dataset(noise=2)
    with pytest.raises(KeyboardInterrupt):
        compare(data, "kmeans", seeds=5, out=tmp_path, on_run=interrupt)
    assert Results.load(tmp_path).table().body == [["shapes", "3 of 5 unfinished"]]
    next((tmp_path / "runs").iterdir()).write_text('{"status": "o')
    assert len(keys_run(data, "kmeans", seeds=5, out=tmp_path)) == 4
    whole = compare(data, "kmeans", seeds=5)
    assert_frame_equal(Results.load(tmp_path).runs[OUTCOME], whole.runs[OUTCOME])


def test_a_run_is_reused_only_with_the_same_parameters_and_data(tmp_path):
    def n_run(data, method, **options):
        return len(keys_run(data, method, seeds=1, out=tmp_path, **options))

    assert n_run(dataset(), "kmeans") == 1
    assert n_run(dataset("renamed"), "Relabelled=kmeans") == 0
    assert n_run(dataset(), "kmeans(max_iter=7)") == 1
    assert n_run(dataset(seed=1), "kmeans") == 1
    assert n_run(dataset(), "kmeans", protocol="train-test") == 1
    assert n_run(dataset(), "kmeans", fresh=True) == 1
    assert n_run(dataset(), make_pipeline(FunctionTransformer(lambda X: X + 1), KMeans())) == 1
    assert n_run(dataset(), make_pipeline(FunctionTransformer(lambda X: X + 2), KMeans())) == 1


def test_a_folder_gathers_comparisons_and_keeps_the_last_of_each_label(tmp_path):
    compare(dataset(), ["A=kmeans", "B=kmeans"], seeds=3, out=tmp_path)
    compare(dataset(), "A=kmeans(n_clusters=1)", seeds=1, out=tmp_path)
    runs = Results.load(tmp_path).runs
    assert runs[["method", "ari"]].to_numpy().tolist() == [["A", 0], *[["B", 1]] * 3]
    with pytest.raises(ValueError, match="holds no benchmark"):
        Results.load(tmp_path / "elsewhere")


def test_a_failure_stops_nothing_and_is_tried_again(tmp_path):
    results = compare(dataset(), Probe("raise"), seeds=3, out=tmp_path)
    assert results.runs["status"].tolist() == ["ok", "failed", "ok"]
    assert results.failures["error"].tolist() == ["ArithmeticError: seed 1 is unlucky"]
    assert len(Results.load(tmp_path).failures) == 1
    assert len(keys_run(dataset(), Probe("raise"), seeds=3, out=tmp_path)) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": "deck"}, "no method 'deck'. Use datc, by-name, paper"),
        ({"methods": "dec(gamma=1)"}, "Invalid parameter 'gamma'"),
        ({"methods": "dtc(similarity=dtw)"}, "'similarity' parameter"),
        ({"methods": "dec(steps=print(1))"}, "Cannot read the method"),
        ({"methods": "datc(budget=3)"}, "Use the budgets"),
        ({"methods": ["dec", Method("dec", "dtc")]}, "Two methods have the label"),
        ({"methods": [DEC]}, "no instance of a clusterer"),
        ({"methods": []}, "No method"),
        ({"budgets": "120%"}, "not a budget"),
        ({"budgets": -1}, "not a budget"),
        ({"question": "triple"}, "pair or group"),
        ({"seeds": 0}, "from 1 up"),
        ({"protocol": "split"}, "pooled or train-test"),
        ({"wrong": 10}, "0.1 for one answer in ten"),
        ({"n_jobs": 0}, "-1 for one on each core"),
    ],
)
def test_bad_settings_are_named_before_anything_is_written(options, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        compare(dataset(), out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("channels", [1, 2])
def test_every_method_sees_the_levels_and_no_unit_outweighs_another(channels):
    y = np.arange(30) % 3
    X = np.random.default_rng(0).normal(0, 0.1, (30, channels, 24)) + np.sin(np.linspace(0, 9, 24))
    X[:, 0] += 2 * y[:, None]
    X[:, 1:] *= 10_000  # says nothing of the class, in large numbers
    brief = "dec(schedule__pretrain_steps=10, schedule__steps=2)"
    runs = compare(Dataset("postures", X, y), ["kmeans", brief, QUICK_PAPER], 6, seeds=1).runs
    assert runs["ari"].min() > 0.9


def test_a_comparison_leaves_normalising_alone_where_it_is_asked_for_or_erases_nothing():
    X, y = shapes()
    normalised = Dataset("z", (X - X.mean(2, keepdims=True)) / X.std(2, keepdims=True), y)
    assert Method("M", "dec").build(normalised, 0, 0, None, None).normalize == "auto"
    assert Method("M", DEC(normalize=True)).build(dataset(), 0, 0, None, None).normalize is True
