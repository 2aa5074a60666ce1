import copy
import json
import re
import shutil
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from sklearn.mixture import GaussianMixture

import datc
from datc import DeepActiveTimeSeriesClustering, Interview, cut_windows, read_series
from datc.active.reports import Doubt
from datc.plots import Grouping, write_report
from datc.plots.durations import duration
from datc.plots.report.pictures import Picture
from datc.readers import SeriesData

FIXTURES = Path(__file__).parents[1] / "fixtures"


class Page(HTMLParser):
    """A report as a browser takes it apart: its text by section, and the rows of its tables."""

    def __init__(self, folder, grouping, **options):
        super().__init__()
        self.tags, self.addresses, self.rows, self.sections = [], [], [], {"": ""}
        self.path, self._tag, self._heading = folder / "report.html", None, ""
        write_report(self.path, grouping, **options)
        self.feed(self.path.read_text("utf-8"))
        self.text = "".join(self.sections.values())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.addresses += [value for name, value in attrs if name in ("src", "srcset", "href")]
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")
        if tag in ("h2", "td", "th", "style"):
            self._tag = tag

    def handle_endtag(self, tag):
        if tag == self._tag:
            self._tag = None

    def handle_data(self, data):
        if self._tag == "h2":
            self._heading, self.sections[data] = data, ""
        elif self._tag != "style":
            self.sections[self._heading] += data
        if self._tag in ("td", "th"):
            self.rows[-1][-1] += data


@pytest.fixture(scope="module")
def page(tmp_path_factory, meters):
    return Page(tmp_path_factory.mktemp("report"), meters)


def test_the_page_needs_no_other_file_and_runs_nothing(page):
    assert page.tags.count("img") == 60
    assert all(address.startswith(("data:image/png;", "#")) for address in page.addresses)
    assert "script" not in page.tags


def test_every_series_is_named_under_its_cluster_or_its_reason(page, meters):
    lists = page.sections["Who is in each cluster"].split("Cluster ")[1:]
    windows = meters.data.windows
    for recording, start, label in zip(
        windows.recordings, windows.starts, meters.labels, strict=True
    ):
        if label >= 0:
            assert start in lists[label].split(recording)[1].split("north")[0]
    assert [text.count("2024-") for text in lists] == meters.sizes.tolist()
    without = page.sections["Series without a cluster"]
    assert all(part in without for part in ("No values", "building-01-", "2024-02-28"))


def test_shares_by_weekday_and_month_and_time_spent(page, meters):
    open_shop, heater = meters.title(meters.labels[0]), meters.title(meters.labels[-1])
    assert [heater, "280", "33%", "280 d", "20"] in page.rows
    assert "01-electricity-main: 9 of 14 windows, 9 d" in page.text
    assert ["By weekday", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"] in page.rows
    assert [open_shop, "67%", "67%", "66%", "67%", "67%", "", ""] in page.rows
    assert ["By month", "Feb", "Mar"] in page.rows
    assert [open_shop, "67%", "40%"] in page.rows
    assert [meters.data.windows.recordings[0], "2024-02-26", "2024-03-02", open_shop] in page.rows


def test_no_accuracy_is_shown_without_answers(page):
    assert "Estimated accuracy" not in page.text
    assert "no estimate" in page.text


def test_panels_stack_on_a_phone_follow_dark_mode_and_lists_are_printed(page):
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        tab = browser.new_page(viewport={"width": 360, "height": 700}, color_scheme="dark")
        tab.goto(page.path.as_uri())
        tab.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
        assert tab.evaluate("document.documentElement.scrollWidth") == 360
        assert min(one.bounding_box()["width"] for one in tab.locator(".panels svg").all()) > 300
        title = tab.locator("svg text", has_text="Cluster 0").first
        assert title.evaluate("text => getComputedStyle(text).fill") == "rgb(232, 234, 238)"

        tab.reload()
        names = tab.locator(".recording p span")
        n_shown = "all => all.filter(one => one.checkVisibility()).length"
        assert names.evaluate_all(n_shown) < 10
        tab.emulate_media(media="print")
        assert names.evaluate_all(n_shown) == 840


def test_group_answers_give_names_and_intervals(tmp_path, waves):
    interview = Interview(DeepActiveTimeSeriesClustering(question="group", random_state=0), waves)
    interview.exclude([29])
    while question := interview.ask():
        interview.tell(question, ["slow", "fast"][question.rows[0] % 2])
    model = interview.finish()
    page = Page(tmp_path, Grouping(model, waves))
    low, high = model.accuracy_interval_
    assert f"likely {int(100 * low)}–{int(np.ceil(100 * high))}%" in page.text
    header, *rows = page.rows[:3]
    assert header[-1] == "Estimated accuracy"
    for row, name, own in zip(rows, model.cluster_names_, model.cluster_accuracy_, strict=True):
        assert name in row[0]
        assert f"({int(100 * own.low)}–" in row[-1]
    assert "Excluded · 1 series 29" in " ".join(page.sections["Series without a cluster"].split())
    assert "asked for its group" in page.sections["Map of the series"]


def test_overruled_answers_of_both_kinds_are_listed(tmp_path, grouping, waves):
    model = copy.copy(grouping.model)
    model.cluster_names_ = ["slow", "fast"]
    model.doubts_ = [Doubt("w0", "w1", True, [("w0", "w1", False)]), Doubt("w2", None, "fast", [])]
    rows = Page(tmp_path, Grouping(model, waves, grouping.ids)).rows
    assert ["w0", "same as w1", "other answers"] in rows
    assert ["w2", "in fast", "how the series look"] in rows


def test_the_annotators_disputes_and_overruled_answers_are_those_of_the_page(tmp_path, waves):
    model = DeepActiveTimeSeriesClustering(question="group", budget=None, random_state=0)
    said = [(row, None, ["slow", "fast"][row % 2]) for row in range(12)]
    ann, bo = (
        Interview(model, waves, log=tmp_path / "log", annotator=one) for one in ("ann", "bo")
    )
    ann.import_answers(said)
    bo.import_answers([(0, None, "fast"), (1, None, "slow"), *said[2:6]])
    ann.exclude([1])
    page = Page(tmp_path, Grouping(ann.finish(), waves, fitted_here=True))
    assert len(ann.disagreements()) == 1
    assert "They disagreed on 1 question," in page.sections["The annotators"]
    assert ["0", "in fast", "bo", "other answers"] in page.rows
    assert "#annotators" in page.addresses


def test_a_prediction_names_its_model_and_sets_the_unfamiliar_apart(tmp_path, meters):
    X = meters.data.X[:28].copy()
    X[20:] *= 1000
    data = SeriesData(X, meters.data.ids[:28], ["power"])
    page = Page(tmp_path, Grouping(meters.model, data), model_name="winter.datc")
    assert "predictions of the model winter.datc" in page.text
    assert meters.model.assess(data).summary() in page.sections["Unfamiliar series"]
    assert "8 of 27 series are unlike any group" in page.text  # those that have values
    assert ["Unfamiliar", "8", "30%"] in [row[:3] for row in page.rows]
    assert ["Unfamiliar", "", "40%"] in page.rows  # by month
    for heading in ("Who is in each cluster", "The most doubtful series"):
        assert not any(name in page.sections[heading] for name in data.ids[20:])
    assert "By weekday" in page.text  # from the dates in the ids


def test_a_file_in_other_units_has_a_report_with_no_cluster(tmp_path, meters):
    page = Page(tmp_path, Grouping(meters.model, replace(meters.data, X=meters.data.X * 1000)))
    assert list(page.sections)[1:] == [
        "Unfamiliar series",
        "When they occur",
        "Series without a cluster",
    ]


def test_a_model_without_familiarity_says_so(tmp_path):
    model = datc.load(FIXTURES / "multiscale-1.datc")
    X = np.array(json.loads((FIXTURES / "models-1.json").read_text("utf-8"))["X"])
    page = Page(tmp_path, Grouping(model, X, fitted_here=False))
    assert "cannot tell an unfamiliar series" in page.text
    assert "accuracy" not in page.text


def test_past_the_limit_the_longest_lists_are_cut(tmp_path):
    X = np.random.default_rng(0).normal(size=(60_000, 4))
    X[-9:] += 50
    model = GaussianMixture(2, means_init=[[0] * 4, [50] * 4], init_params="random").fit(X)
    text = Page(tmp_path, Grouping(model, X)).sections["Who is in each cluster"]
    assert "and 10,000 more" in text
    assert all(str(row) in text for row in range(59_991, 60_000))


def test_lengths_are_given_where_they_differ(tmp_path, waves):
    X = [series[: 32 - row % 3] for row, series in enumerate(waves)]
    page = Page(tmp_path, Grouping(DeepActiveTimeSeriesClustering(1).fit(X), X))
    assert page.rows[1] == ["Cluster 0", "30", "100%", "31 steps", "30 steps to 32 steps"]
    assert "What sets them apart" not in page.sections


def test_markup_shows_as_text(tmp_path, waves):
    ids = [f"<script>{row}</script>" for row in range(10)]
    channel, name, title = r"<u>$\x$</u>", "<i>{{ 7 * 7 }}\x07", "<u>&amp;"
    index = pd.MultiIndex.from_product([ids, range(32)], names=["id", "time"])
    pd.Series(waves[:10].ravel(), index, name=channel).to_csv(tmp_path / "odd.csv")
    data = read_series(tmp_path / "odd.csv", window=16)
    model = DeepActiveTimeSeriesClustering(2, random_state=0).fit(data)
    model.cluster_names_ = [name, None]
    page = Page(tmp_path, Grouping(model, data), title=title)
    assert not set(page.tags) & {"script", "i", "u"}
    assert all(text in page.text for text in (ids[0], title, r"<i>{{ 7 * 7 }}\x07", channel))


def test_any_model_with_probabilities_is_explained(tmp_path, waves):
    sizes = np.geomspace(1, 100, 30)[:, None]
    model = GaussianMixture(2, covariance_type="diag", random_state=0).fit(waves)
    page = Page(tmp_path, Grouping(model, waves + sizes / 10))
    assert "too small to test" in page.sections["What sets them apart"]
    assert "z-normalised" in page.text
    assert "Training" not in page.sections


class Given:
    """A model that is as sure of each series' cluster as the series' first two values say."""

    n_queries_ = 1

    def __init__(self, n_clusters):
        self.n_clusters_ = n_clusters

    def predict_proba(self, X):
        labels, confidence = np.asarray(X)[:, 0, :2].T
        is_own = labels[:, None] == np.arange(self.n_clusters_)
        return np.where(is_own, confidence[:, None], 0.01)


def tables_of(folder, monkeypatch, labels, confidence=0.9, **fields):
    """The report of series with these labels, without its slow pictures."""
    X = np.zeros((len(labels), 1, 24))
    X[:, 0, 0], X[:, 0, 1] = labels, confidence
    data = SeriesData(X, fields.pop("ids", np.arange(len(X))), ["value"], **fields)
    blank = Picture([], None)
    monkeypatch.setattr("datc.plots.report.page._draw_all", lambda *_: {"clusters": blank})
    monkeypatch.setattr("datc.plots.report.page._choose_plots", lambda _: {})
    return Page(folder, Grouping(Given(max(labels) + 1), data))


def test_months_of_different_years_are_apart(tmp_path, monkeypatch):
    days = pd.date_range("2022-11-01", "2024-01-31")
    labels = (days.year > 2022).astype(int)
    rows = tables_of(tmp_path, monkeypatch, labels, ids=days.astype(str).to_numpy()).rows
    months = [name for row in rows if row[0] == "By month" for name in row[1:]]
    assert months == days.strftime("%b %Y").unique().tolist()
    assert ["Cluster 0", "100%", "100%", *[""] * 6] in rows
    assert ["By year", "2022", "2023", "2024"] in rows


def test_each_source_has_its_shares_and_its_confidence(tmp_path, monkeypatch):
    sources = np.repeat(["<b>ann", "bo", "cy"], 4)
    labels, confidence = [0, 0, 0, 1] + [1] * 4 + [0, 1] * 2, np.repeat([0.9, 0.8, 0.6], 4)
    page = tables_of(tmp_path, monkeypatch, labels, confidence, sources=sources)
    at = page.rows.index(["Source", "Series", "Cluster 0", "Cluster 1", "Mean confidence"])
    assert page.rows[at + 1 :] == [
        ["<b>ann", "4", "75%", "25%", "90%"],
        ["bo", "4", "", "100%", "80%"],
        ["cy", "4", "50%", "50%", "60%"],
    ]


def test_of_many_sources_and_clusters_the_least_sure_come_first(tmp_path, monkeypatch):
    sources = np.arange(3000) // 3
    confidence = np.where(sources == 777, 0.4, 0.9)
    page = tables_of(tmp_path, monkeypatch, sources % 10, confidence, sources=sources)
    at = page.rows.index(["Source", "Series", "Its largest clusters", "Mean confidence"])
    assert page.rows[at + 1] == ["777", "3", "Cluster 7: 100% ", "40%"]
    assert ["Cluster 3", "100", "100", "3 (1%)"] in page.rows
    assert "The other 970 sources" in page.text


def test_metadata_is_set_against_the_clusters_the_most_telling_first(tmp_path, monkeypatch):
    meters = np.arange(400) // 10
    labels = (meters >= 20).astype(int)
    metadata = pd.DataFrame(
        {
            "serial": [f"s{meter}" for meter in meters],
            "area": np.where(meters == 0, np.nan, 10.0 * meters),
            "tariff": np.where(labels, "night", "flat"),
            "country": "same",
            "meter": meters,
        }
    )
    page = tables_of(tmp_path, monkeypatch, labels, sources=meters, metadata=metadata)
    told = dict(re.findall(r"(\w+) · tells (\d+)%", page.sections["By metadata"]))
    assert list(told) == ["tariff", "area", "serial"]
    assert (told["tariff"], told["serial"]) == ("100", "0")
    assert ["night", "200", "", "100%"] in page.rows
    assert ["10 to 80", "80", "100%", ""] in page.rows
    assert ["(empty)", "10", "100%", ""] in page.rows
    assert ["Median", "", "100", "295"] in page.rows
    assert ["28 others", "280"] in [row[:2] for row in page.rows]


@pytest.mark.parametrize(
    ("name", "step", "length"),
    [
        ("week", 1, "118 weeks"),
        ("step", 1, "118 steps"),
        ("Year", 1, "118 years"),
        ("t", 1, "118 time units"),
        ("day", 1, "118 d"),
        ("time (s)", 1, "1 min 58 s"),
        ("time", 0.01, "1.18 s"),
    ],
)
def test_durations_are_in_the_unit_of_the_time_column(tmp_path, name, step, length):
    table = pd.DataFrame({name: step * np.arange(120), "value": np.sin(np.arange(120))})
    table.to_csv(tmp_path / "a.csv", index=False)
    data = read_series(tmp_path / "a.csv", time_column=name, window=10, quiet=True)
    assert duration(118, data) == length
    assert duration(118, cut_windows(data, 10, rate=2)) == "59 s"
