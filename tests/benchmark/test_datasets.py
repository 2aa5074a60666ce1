import numpy as np
import pandas as pd
import pytest
from baselines.support import shapes

from datc.benchmark import Dataset, load_datasets

X, Y = shapes(12, length=8)


def described(datasets):
    return [(one.name, len(one.y), one.n_classes, one.n_train) for one in datasets]


def test_a_folder_of_arrays_with_and_without_a_split(tmp_path):
    np.savez(tmp_path / "b.npz", X=X, y=Y, n_train=5)
    np.savez(tmp_path / "a.npz", X=X[:9], y=Y[:9])
    (tmp_path / "README.md").write_text("Not a data set.")
    assert described(load_datasets(tmp_path)) == [("a", 9, 3, None), ("b", 12, 3, 5)]


def test_an_archive_folder_pairs_train_with_test(tmp_path):
    (tmp_path / "Toy").mkdir()
    table = np.column_stack([Y, X[:, 0]])
    np.savetxt(tmp_path / "Toy/Toy_TRAIN.tsv", table[:7], delimiter="\t")
    np.savetxt(tmp_path / "Toy/Toy_TEST.tsv", table[7:], delimiter="\t")
    (tmp_path / "Toy/Toy.txt").write_text("A description.")
    for source in (tmp_path, tmp_path / "Toy", tmp_path / "Toy/Toy_TRAIN.tsv"):
        assert described(load_datasets(source)) == [("Toy", 12, 3, 7)]


def test_a_table_takes_the_readers_options(tmp_path):
    pd.DataFrame(X[:, 0]).add_prefix("t").assign(t9=Y).to_csv(tmp_path / "own.csv", index=False)
    with pytest.raises(ValueError, match=r"own has no labels.*--label-column"):
        load_datasets(tmp_path / "own.csv")
    assert described(load_datasets(tmp_path / "own.csv", label_column="t9")) == [
        ("own", 12, 3, None)
    ]


def test_a_series_without_values_is_left_out(tmp_path):
    holed = X.copy()
    holed[1] = np.nan
    np.savez(tmp_path / "holed.npz", X=holed, y=Y, n_train=5)
    with pytest.warns(UserWarning, match="holed: 1 series have too few values"):
        (found,) = load_datasets(tmp_path)
    assert found.digest == Dataset("kept", np.delete(X, 1, 0), np.delete(Y, 1), 4).digest


def test_the_bundled_suite_needs_no_download():
    found = described(load_datasets(["bundled", "GunPoint"]))
    assert len(found) == 5
    assert ("BasicMotions", 80, 4, 40) in found


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: "Gunpoint", "Did you mean 'GunPoint'"),
        (lambda: [], "No data set"),
        (lambda: Dataset("short", X, Y[:5]), "12 series and 5 labels"),
        (lambda: Dataset("whole", X, Y, 12), "from 1 to 11"),
        (lambda: [Dataset("twin", X, Y), Dataset("twin", -X, Y)], "Rename one"),
    ],
)
def test_bad_data_are_named(make, message):
    with pytest.raises(ValueError, match=message):
        load_datasets(make())


def test_an_empty_folder_is_named(tmp_path):
    with pytest.raises(ValueError, match="holds no data set"):
        load_datasets(tmp_path)
