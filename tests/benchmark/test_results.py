"""Tables, ranks and figures."""

import numpy as np
import pandas as pd
import pytest
from benchmark.support import dataset, made_up

from datc.benchmark import Results, compare

SCORES = {
    "A": {"x": [0.9, 0.7], "y": [0.6, 0.6]},
    "B": {"x": [0.5, 0.5], "y": [0.6, 0.6]},
    "C": {"x": [1.0, None], "y": [0.9, 0.7]},
}


@pytest.fixture(scope="module")
def real():
    data = [dataset("calm", noise=0.8), dataset("wild", noise=1.5)]
    return compare(data, ["datc", "R=datc(strategy=random)", "kmeans"], [12, 4], seeds=2)


def test_a_table_has_spreads_and_ranks_and_averages_no_failure_away():
    table = made_up(SCORES).table()
    assert table.body == [
        ["x", "0.800 ± 0.141", "0.500 ± 0.000", "1 of 2 failed"],
        ["y", "0.600 ± 0.000", "0.600 ± 0.000", "0.800 ± 0.141"],
    ]
    assert table.footer == [
        ["Mean", "0.700 ± 0.071", "0.550 ± 0.000", "1 of 4 failed"],
        ["Mean rank", "1.75", "2.25", "2.00"],
    ]
    assert "| x          | **0.800 ± 0.141** |" in table.to_markdown()
    assert (
        r"x & \textbf{0.800 $\pm$ 0.141} & 0.500 $\pm$ 0.000 & 1 of 2 failed \\" in table.to_latex()
    )
    assert made_up(SCORES).summary("ri").body[2] == ("C", "2", "1 of 4 failed", "2.00")


def test_a_method_that_skipped_a_set_has_no_mean():
    table = made_up({"A": {"x": [0.9], "y": [0.1]}, "B": {"x": [0.5]}}).table()
    assert table.footer == [["Mean", "0.500", "–"], ["Mean rank", "1.00", "2.00"]]


def test_names_cannot_break_a_table_a_sheet_or_a_figure(tmp_path):
    results = made_up({"=a|b_c&$^$": SCORES["A"], "B": SCORES["B"]})
    assert r"=a\|b_c&$^$" in results.table().to_markdown()
    assert r"b\_c\&\$\^{}\$" in results.table().to_latex()
    results.write(tmp_path)
    assert pd.read_csv(tmp_path / "runs.csv")["method"][0].startswith("'=")


def test_the_critical_difference_is_demsars():
    # His example has 4 methods on 14 sets, and a critical difference of 1.25.
    levels = {"A": 0.9, "B": 0.8, "C": 0.7, "D": 0.6}
    results = made_up({m: {f"s{i}": [ri] for i in range(14)} for m, ri in levels.items()})
    ranking = results.ranking()
    assert ranking.critical_difference == pytest.approx(1.25, abs=0.005)
    assert ranking.p_value < 1e-6
    assert ranking.cliques() == [["A", "B"], ["B", "C"], ["C", "D"]]
    (axes,) = results.select(method=list("CADB")).plot_ranks().axes
    assert [text.get_text() for text in axes.texts if text.get_text().isalpha()] == list("ABCD")
    bars = [line.get_ydata()[0] for line in axes.lines if line.get_color() == "#0072B2"]
    assert len(set(bars)) == 3
    two = results.select(method=["D", "A"])
    assert two.ranking().p_value == pytest.approx(2 / 2**14)
    assert [bar.get_width() for bar in two.plot_ranks().axes[0].patches] == [14, 0]


def test_without_evidence_all_methods_are_one_clique():
    assert made_up(SCORES).ranking().cliques() == [["A", "C", "B"]]
    with pytest.raises(ValueError, match="two data sets"):
        made_up(SCORES).select(dataset="x").plot_ranks()


def test_conditions_that_differ_go_into_the_names_and_the_others_into_the_caption(tmp_path):
    for wrong in (0, 0.25):
        compare(dataset(), ["datc", "kmeans"], 4, seeds=1, wrong=wrong, out=tmp_path)
    results = Results.load(tmp_path)
    assert set(results.means()) == {"datc", "datc, 25% wrong", "kmeans"}
    table = results.select(wrong=0.25).table()
    assert table.header == ["Data set", "datc", "kmeans"]
    assert "Budget: 4. Questions: pair. Answers: 25% wrong." in table.caption


def test_select_orders_and_keeps_what_asks_nothing(real):
    chosen = real.select(dataset=["wild", "calm"], method=["kmeans", "datc"], budget=4).means()
    assert (list(chosen.index), list(chosen)) == (["wild", "calm"], ["kmeans", "datc"])
    assert chosen["datc"]["calm"] == real.means()["datc, budget 4"]["calm"]
    with pytest.raises(ValueError, match="No run has method='dec'"):
        real.select(method=["datc", "dec"])
    with pytest.raises(ValueError, match="Use ri, ari"):
        real.table("rand")


def test_auc_is_tabled_only_for_two_classes():
    results = compare(["GunPoint", dataset()], "kmeans", seeds=1)
    assert results.table("auc").body == [["GunPoint", "0.500"]]


def test_the_budget_figure_draws_the_tables_means(real):
    means = real.means("ari")
    asking, _, silent = real.plot_budgets("ari").axes[1].lines
    expected = [[4, means["datc, budget 4"]["wild"]], [12, means["datc, budget 12"]["wild"]]]
    np.testing.assert_allclose(asking.get_xydata(), expected)
    assert silent.get_ydata()[0] == pytest.approx(means["kmeans"]["wild"])
    (axes,) = real.plot_budgets("ari", average=True).axes
    assert axes.lines[0].get_ydata()[1] == pytest.approx(means["datc, budget 12"].mean())


def test_the_constraints_figure_sets_inferred_against_asked(real):
    inferred, asked = real.plot_constraints().axes[0].lines
    assert asked.get_ydata().tolist() == list(range(1, 13))
    assert inferred.get_label() == "datc"
    assert inferred.get_ydata()[0] == 1
    assert inferred.get_ydata()[-1] > 24


def test_write_leaves_no_figure_of_an_earlier_comparison(real, tmp_path):
    figures = {path.stem for path in real.write(tmp_path) if path.suffix == ".png"}
    assert figures == {"ranks", "budgets", "budgets-mean", "constraints"}
    assert pd.read_csv(tmp_path / "runs.csv")["ri"].tolist() == pytest.approx(real.runs["ri"])
    real.select(method="kmeans").write(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"runs.csv", "tables.md", "tables.tex"}
