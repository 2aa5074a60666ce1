import base64
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from sklearn.mixture import GaussianMixture

from datc import DeepActiveTimeSeriesClustering, read_series
from datc.plots import Grouping, write_report


class Page(HTMLParser):
    """A report as a browser takes it apart."""

    def __init__(self, folder, grouping, **options):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        write_report(folder / "report.html", grouping, **options)
        self.feed((folder / "report.html").read_text("utf-8"))
        sources = (base64.b64decode(address.partition(",")[2]) for address in self.addresses)
        self.pictures = ["".join(ElementTree.fromstring(svg).itertext()) for svg in sources]

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.addresses += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_page_holds_every_plot_and_needs_no_other_file(tmp_path, grouping):
    page = Page(tmp_path, grouping)
    assert len(page.pictures) == 5
    assert all(address.startswith("data:image/svg+xml;") for address in page.addresses)
    assert "Answers5" in page.text
    assert "too small to test" in page.text


def test_markup_shows_as_text(tmp_path, waves):
    ids = [f"<script>{row}</script>" for row in range(10)]
    channel, name, title = r"<b>$\x$</b>", "<i>{{ 7 * 7 }}\x07", "<u>&amp;"
    index = pd.MultiIndex.from_product([ids, range(32)], names=["id", "time"])
    pd.Series(waves[:10].ravel(), index, name=channel).to_csv(tmp_path / "odd.csv")
    data = read_series(tmp_path / "odd.csv")
    model = DeepActiveTimeSeriesClustering(2, random_state=0).fit(data.X)
    model.cluster_names_ = [name, None]
    page = Page(tmp_path, Grouping(model, data), title=title)
    assert not page.tags & {"script", "b", "i", "u"}
    assert all(text in page.text for text in (ids[0], title, r"<i>{{ 7 * 7 }}\x07"))
    assert all(text in "".join(page.pictures) for text in (channel, "</script>", "<i>{{ 7 * 7 }}"))


def test_any_model_with_probabilities_is_explained(tmp_path, waves):
    sizes = np.geomspace(1, 100, 30)[:, None]
    model = GaussianMixture(2, covariance_type="diag", random_state=0).fit(waves)
    page = Page(tmp_path, Grouping(model, waves + sizes / 10))
    assert "What sets them apart" in page.text
    assert "z-normalised" in page.text
    assert "Training" not in page.text


def test_one_cluster_has_nothing_to_set_it_apart(tmp_path, waves):
    model = DeepActiveTimeSeriesClustering(1).fit(waves)
    page = Page(tmp_path, Grouping(model, waves))
    assert "Cluster 0 · 30 series" in page.pictures[0]
    assert "What sets them apart" not in page.text
