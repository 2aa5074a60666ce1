"""From a CSV file of hourly electricity demand to daily labels and a report.

    python examples/csv_to_report.py

It writes demand.csv, labels.csv and report.html in the current folder. Once demand.csv is there,
this command does much the same:

    datc cluster demand.csv --window 1D -k 2 --oracle-column season --budget 15 --report report.html
"""

import numpy as np
import pandas as pd
from sktime.datasets import load_italy_power_demand

from datc import DeepActiveTimeSeriesClustering, read_series
from datc.plots import Grouping, write_report

# A file as a meter would export it. The days are real; their dates are made up.
days, codes = load_italy_power_demand(split="train", return_type="numpy2D")
pd.DataFrame(
    {
        "meter": "007",
        "time": pd.date_range("2024-01-01", periods=days.size, freq="h"),
        "demand": days.ravel(),
        "season": np.where(codes == "1", "winter", "summer").repeat(24),
    }
).to_csv("demand.csv", index=False)

data = read_series("demand.csv", window="1D", label_column="season")

# The seasons stand in for a person who answers 15 questions.
model = DeepActiveTimeSeriesClustering(2, oracle="labels", budget=15, random_state=0)
model.fit(data, data.y)

grouping = Grouping(model, data)
table = pd.DataFrame({"cluster": grouping.labels, "confidence": grouping.confidence}, data.ids)
table.round(4).to_csv("labels.csv", index_label="id")
write_report("report.html", grouping, title="Daily demand in Italy")

print(pd.crosstab(data.y, grouping.labels, rownames=["season"], colnames=["cluster"]))
print("Wrote labels.csv and report.html.")
