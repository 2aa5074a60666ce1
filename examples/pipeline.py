"""datc as the last step of a scikit-learn pipeline, scored on series that it has not seen."""

import numpy as np
from scipy.ndimage import median_filter
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sktime.datasets import load_arrow_head

from datc import DeepActiveTimeSeriesClustering

X, y = load_arrow_head(return_type="numpy3D")

pipeline = make_pipeline(
    FunctionTransformer(median_filter, kw_args={"size": (1, 1, 5)}),
    DeepActiveTimeSeriesClustering(3, oracle="labels", budget=30, random_state=0),
)
print("Cluster sizes:", np.bincount(pipeline.fit_predict(X, y)))

scores = cross_val_score(pipeline, X, y, cv=KFold(3, shuffle=True, random_state=0))
print("ARI on held-out series:", scores.round(2))
