"""Twenty answers sort 200 hand movements that cannot be sorted without them."""

from sklearn.metrics import adjusted_rand_score
from sktime.datasets import load_gunpoint

from datc import DeepActiveTimeSeriesClustering, load

X, y = load_gunpoint(return_type="numpy3D")

for budget in 0, 20:
    # The labels stand in for a person, and are read one counted question at a time.
    model = DeepActiveTimeSeriesClustering(2, oracle="labels", budget=budget, random_state=0)
    labels = model.fit_predict(X, y)
    print(f"{model.n_queries_:2} answers: ARI {adjusted_rand_score(y, labels):.2f}")

print(model.constraints_)
model.save("gunpoint.datc")
print("The saved model predicts", load("gunpoint.datc").predict(X[:8]))
