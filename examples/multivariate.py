"""Utterances of twelve channels and unequal length, by an unknown number of speakers."""

from sklearn.metrics import adjusted_rand_score
from sktime.datasets import load_japanese_vowels

from datc import DeepActiveTimeSeriesClustering

X, speakers = load_japanese_vowels(return_type="pd-multiindex")

model = DeepActiveTimeSeriesClustering(oracle="labels", budget=80, random_state=0).fit(X, speakers)

print(f"{model.n_clusters_} groups for {len(set(speakers))} speakers")
print(f"ARI {adjusted_rand_score(speakers, model.labels_):.2f}")
low, high = model.accuracy_interval_
print(f"Accuracy, as estimated from the answers: {low:.0%} to {high:.0%}")
print("The grouping rests most on:", ", ".join(list(model.view_weights_)[:3]))
