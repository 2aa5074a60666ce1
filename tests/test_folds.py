"""scikit-learn's splitters and searches on `SeriesData`, and on labels with gaps."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import sklearn
from baselines.support import tiny
from numpy.testing import assert_allclose, assert_array_equal
from samples import default, waves
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    cross_val_predict,
    cross_val_score,
    cross_validate,
    learning_curve,
    train_test_split,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import datc
from datc.baselines import DEC

X, y = waves(36, length=24, noise=0.05)
NAMES = np.array(["walk", "run", "sit"], object)[y]
FOLDS = KFold(2, shuffle=True, random_state=1)
ASKING = {"oracle": "labels", "budget": 6}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    rows = pd.DataFrame(X).add_prefix("t")
    about = {"id": [f"s{row}" for row in range(36)], "who": np.arange(36) // 9, "label": NAMES}
    path = tmp_path_factory.mktemp("folds") / "waves.csv"
    pd.concat([pd.DataFrame(about).assign(site=list("ab") * 18), rows], axis=1).to_csv(
        path, index=False
    )
    return datc.read_series(path, id_column="id", label_column="label", source_column="who")


def test_all_that_belongs_to_a_series_follows_it_into_a_split(data):
    for part in train_test_split(data, stratify=data.y, random_state=0):
        rows = [int(name[1:]) for name in part.ids]
        assert rows != sorted(rows)
        assert_allclose(part.X[:, 0], X[rows], rtol=1e-5)
        assert_array_equal(part.y, NAMES[rows])
        assert_array_equal(part.sources, data.sources[rows])
        assert part.metadata["site"].tolist() == ["ab"[row % 2] for row in rows]


def test_windows_keep_their_place_in_their_recordings():
    steps = np.arange(200.0)
    windows = datc.cut_windows([steps[None], steps[None] + 1000], "2s", "1s", rate=10)
    for part in train_test_split(windows, random_state=0):
        starts = part.windows.first
        assert_array_equal(part.X[:, 0, 0], 1000 * part.windows.owner + starts)
        assert_array_equal(part.sources, part.windows.owner)
        assert_allclose(
            [times[0] for times in map(part.times.__getitem__, [0, 1])], starts[:2] / 10
        )
    assert default(1).fit(part).segments_.groupby("recording")["start"].diff().min() > 0


@pytest.mark.parametrize("is_list", [False, True])
def test_rows_are_chosen_by_position_slice_or_mask(data, is_list):
    data = replace(data, X=list(data.X)) if is_list else data
    for rows in ([3, -1], slice(2, 9, 3), y == 1, []):
        assert_array_equal(data[rows].ids, data.ids[rows])
        assert [one[0, 0] for one in data[rows]] == pytest.approx(X[rows, 0])
    with pytest.raises(TypeError, match=r"data\.ids == name"):
        data["s3"]


@pytest.mark.parametrize("routing", [False, True])
def test_each_fold_is_asked_about_its_own_series(data, routing):
    with sklearn.config_context(enable_metadata_routing=routing):
        folds = cross_validate(
            make_pipeline(FunctionTransformer(), default(**ASKING)),
            *(data, data.y),
            cv=FOLDS,
            return_estimator=True,
        )
    assert folds["test_score"].tolist() == [1, 1]
    for pipeline, (train, _) in zip(folds["estimator"], FOLDS.split(X), strict=True):
        for a, b, same in pipeline[-1].answers_:
            assert {a, b} <= set(data.ids[train])
            assert same == (y[int(a[1:])] == y[int(b[1:])])


@pytest.mark.filterwarnings("ignore:The answers tell")
def test_scores_searches_and_curves_take_series_data(data):
    model = default(**ASKING)
    assert 0.5 < cross_val_score(model, data, cv=FOLDS).min() < 1  # silhouettes
    search = GridSearchCV(model, {"n_clusters": [1, 3]}, cv=FOLDS).fit(data, data.y)
    assert (search.best_params_, search.best_score_) == ({"n_clusters": 3}, 1)
    assert search.best_estimator_.reading_["channels"] == data.channels
    assert learning_curve(model, data, data.y, train_sizes=[1.0], cv=FOLDS)[2].min() == 1


@pytest.mark.parametrize(
    "model",
    [
        default(**ASKING),
        make_pipeline(FunctionTransformer(), default("auto", question="group", **ASKING)),
        GridSearchCV(default(**ASKING), {"n_clusters": [3]}, cv=[(np.arange(12),) * 2]),
        default(5, **ASKING),
    ],
    ids=["pairs", "names", "search", "more groups"],
)
def test_the_columns_of_all_folds_are_the_classes(model):
    chances = cross_val_predict(model, X, NAMES, cv=FOLDS, method="predict_proba")
    assert_array_equal(np.unique(NAMES)[chances.argmax(1)], NAMES)
    assert_allclose(chances.sum(1), 1, rtol=1e-5)


def test_a_fold_knows_the_classes_only_of_the_series_that_it_asked_about():
    model = default("auto", question="group", oracle="labels", budget=1)
    found = cross_val_predict(model, X, NAMES, cv=FOLDS)
    for _, test in FOLDS.split(X):
        assert len(set(found[test]) - {None}) == 1


def test_a_class_that_a_fold_lacks_shifts_no_other():
    is_tested = (NAMES == "run") | (np.arange(36) < 9)
    folds = [(~is_tested, is_tested), (is_tested, ~is_tested)]
    folds = [tuple(map(np.flatnonzero, fold)) for fold in folds]
    model, others = default("auto", question="group", **ASKING), NAMES != "run"
    assert_array_equal(cross_val_predict(model, X, NAMES, cv=folds)[others], NAMES[others])
    with pytest.warns(RuntimeWarning, match="Number of classes"):
        chances = cross_val_predict(model, X, NAMES, cv=folds, method="predict_proba")
    assert_array_equal(np.unique(NAMES)[chances.argmax(1)][others], NAMES[others])


@pytest.mark.parametrize("model", [default(), tiny(DEC, pretrain_steps=10)], ids=["datc", "DEC"])
def test_without_questions_the_columns_are_each_folds_own_groups(model):
    chances = cross_val_predict(model, X, NAMES, cv=FOLDS, method="predict_proba")
    for train, test in FOLDS.split(X):
        fitted = sklearn.clone(model).fit(X[train])
        assert_allclose(chances[test], fitted.predict_proba(X[test]))
        assert_array_equal(fitted.classes_[chances[test].argmax(1)], fitted.predict(X[test]))


def test_the_score_leaves_out_series_without_a_label():
    model, is_blank = default().fit(X), np.arange(36) % 4 == 0
    for labels in (
        np.where(is_blank, None, NAMES),
        np.where(is_blank, np.nan, y),
        np.where(is_blank, "", NAMES),
        [np.nan if blank else name for blank, name in zip(is_blank, NAMES, strict=True)],
        pd.Series(y, dtype="Int64").mask(is_blank),
        pd.Series(NAMES, dtype="string").mask(is_blank).to_frame(),
        pd.Series(NAMES, dtype="category").mask(is_blank),
    ):
        assert model.score(X, labels) == 1
    with pytest.raises(ValueError, match="No usable series of X has a label"):
        model.score(X, [None] * 36)


def test_the_embedding_as_a_frame_has_a_row_for_each_id(data):
    long = pd.DataFrame(X, pd.Index(data.ids, name="meter")).stack().to_frame("value")
    model = default()
    values = model.fit_transform(long)
    with sklearn.config_context(transform_output="pandas"):
        assert model.transform(long).index.name == "meter"
    model.set_output(transform="pandas")
    for frame in (model.transform(long), model.transform(data), model.fit_transform(long)):
        assert frame.index.tolist() == data.ids.tolist()
        assert frame.columns.tolist() == model.get_feature_names_out().tolist()
    assert_array_equal(frame, values)
