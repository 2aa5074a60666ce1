"""Group questions, the by-name rival, and the oracle that outside clusterers get."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from baselines.support import shapes
from benchmark.support import QUICK_PAPER, dataset, made_up
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.linear_model import Ridge
from sklearn.metrics import adjusted_rand_score

from datc import DeepActiveTimeSeriesClustering, StopAsking
from datc.benchmark import Dataset, LabelByName, Results, compare
from datc.benchmark.by_name import ask_by_margin
from datc.cli import main


class Outsider(ClusterMixin, BaseEstimator):
    """Asks about every series in turn, in the way that `style` says."""

    def __init__(self, style="name", oracle=None, budget=0):
        self.style, self.oracle, self.budget = style, oracle, budget

    def fit(self, X, y=None):
        assert y is None
        ask = {
            "name": self.oracle,
            "id": lambda row: self.oracle(SimpleNamespace(id=row)),
            "pair": lambda row: self.oracle(0, row),
            "values": lambda row: self.oracle(X[row]),
        }[self.style]
        self.labels_ = np.array([-1 if (said := ask(row)) is None else said for row in range(30)])
        return self


def test_an_outside_clusterer_gets_the_counted_oracle():
    methods = {style: Outsider(style) for style in ("name", "id", "pair", "values")}
    runs = compare(dataset(), methods, 30, seeds=1).runs
    assert runs["ari"][:2].tolist() == [1, 1]
    assert runs[["questions", "group_questions"]][:3].to_numpy().tolist() == [
        [30, 30],
        [30, 30],
        [30, 0],
    ]
    assert "Give it a row of X, from 0 to 29" in runs["error"][3]


def test_nobody_gets_more_answers_than_the_budget():
    (error,) = compare(dataset(), Outsider(), 29, seeds=1).failures["error"]
    assert error == "StopAsking: The method asked for more than its budget of 29."


def test_every_method_meets_the_same_wrong_and_unsure_names():
    said = []

    class Listener(Outsider):
        def fit(self, X, y=None):
            said.append([self.oracle(row) for row in range(len(X))])
            with pytest.raises(StopAsking):
                self.oracle(0)
            self.labels_ = np.zeros(len(X))
            return self

    data, methods = dataset(n=600), {"A": Listener(), "B": Listener("other")}
    run = compare(data, methods, 1.0, seeds=1, wrong=0.2, unsure=0.1).runs.iloc[0]
    assert said[0] == said[1]
    assert set(said[0]) == {0, 1, 2, None}
    assert run["unsure_answers"] == said[0].count(None) == pytest.approx(60, abs=20)
    n_wrong = sum(name not in (None, true) for name, true in zip(said[0], data.y, strict=True))
    assert run["wrong_answers"] == n_wrong == pytest.approx(120, abs=30)


@pytest.mark.parametrize("seed", range(3))
def test_the_rival_asks_where_a_refitted_ridge_has_the_smallest_margin(seed):
    rng = np.random.default_rng(seed)
    features, y = rng.normal(size=(60, 20)), rng.integers(4, size=60)
    first = [int(np.argmax(y == kind)) for kind in (0, 1)]
    said = ask_by_margin(features, first, lambda row: None if y[row] == 3 else y[row], 25)
    asked = list(said)
    assert len(asked) == 25
    for turn in range(2, 25):
        named = [row for row in asked[:turn] if y[row] != 3]
        targets = y[named, None] == np.unique(y[named])
        ridge = Ridge(0.02, fit_intercept=False).fit(features[named], targets)
        margin = np.diff(np.sort(ridge.predict(features))[:, -2:])[:, 0]
        margin[asked[:turn]] = np.inf
        assert asked[turn] == margin.argmin()


@pytest.mark.slow  # it compiles MiniRocket a second time, for several channels
def test_the_rival_names_unequal_series_with_gaps_and_new_ones():
    X, y = shapes(channels=2, length=40)
    X = [one[:, :: 1 + row % 2].copy() for row, one in enumerate(X)]
    X[0][0, 3] = X[1][1] = np.nan
    names = np.array(["flat", "hill", "wave"])[y]
    model = LabelByName(lambda series: names[series.id], 12, 0).fit(X[:24], None, range(24))
    assert model.n_queries_ == 12
    assert np.take(model.cluster_names_, model.labels_).tolist() == names[:24].tolist()
    assert np.take(model.cluster_names_, model.predict(X[24:])).tolist() == names[24:].tolist()


def test_the_rival_without_a_name_has_one_cluster():
    runs = compare(dataset(), "by-name", [0, 1, 99], seeds=1, unsure=1).runs
    assert runs[["questions", "n_clusters"]].to_numpy().tolist() == [[0, 1], [1, 1], [30, 1]]


def test_with_group_questions_datc_is_not_told_the_number_of_classes():
    X, y = shapes(noise=2)
    methods = ["datc", "told=datc(n_clusters=3)", "pairs=datc(question=pair)", QUICK_PAPER]
    runs = compare(Dataset("noisy", X, y), methods, 8, seeds=1, question="group").runs
    settings = [json.loads(text).popitem()[1] for text in runs["parameters"]]
    assert [one["n_clusters"] for one in settings] == ["auto", 3, 3, 3]
    assert runs["question"].tolist() == ["group", "group", "pair", "pair"]
    assert runs["group_questions"].tolist() == [8, 8, 0, 0]
    model = DeepActiveTimeSeriesClustering(
        oracle="labels", question="group", budget=8, random_state=0
    )
    assert runs["ari"][0] == adjusted_rand_score(y, model.fit(X, y).labels_)


def test_a_folder_keeps_both_kinds_of_question_apart(tmp_path):
    for question in ("pair", "group"):
        compare(dataset(), ["datc", "kmeans"], 4, seeds=1, question=question, out=tmp_path)
    results = Results.load(tmp_path)
    assert set(results.means()) == {"datc, pair questions", "datc, group questions", "kmeans"}
    assert "Questions: group." in results.select(question="group").table().caption


def test_the_answers_to_draw_level_are_read_off_the_rivals_curve():
    curves = {"A": {10: 0.7, 20: 0.95, 40: 0.4}, "R": {10: 0.5, 20: 0.6, 40: 0.8}}
    results = Results(
        row
        for method, points in curves.items()
        for answers, ri in points.items()
        for row in made_up(
            {method: {"x": [ri]}}, budget=str(answers), allowed=answers
        ).runs.to_dict("records")
    )
    assert results.draw_level("ri", rival="R").body == [
        ["A", "10", "10", "0.700", "0.500", "30", "3.00"],
        ["A", "20", "20", "0.950", "0.600", "> 40", "> 2.00"],
        ["A", "40", "40", "0.400", "0.800", "≤ 10", "≤ 0.25"],
    ]
    with pytest.raises(ValueError, match="two budgets or more"):
        results.select(budget=10).draw_level(rival="R")


def test_the_command_compares_with_the_rival(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    np.savez("shapes.npz", **dict(zip("Xy", shapes(noise=1), strict=True)))
    words = "shapes.npz --question group --methods datc Rival=by-name --budgets 4 8 --seeds 1"
    assert main(["benchmark", *words.split(), "--score", "majority_f1"]) == 0
    assert "The answers that Rival needs" in capsys.readouterr().out
    assert {path.stem for path in tmp_path.glob("benchmark/*.png")} == {"budgets"}
