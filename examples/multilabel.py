"""PG-GFE on a generated multi-label table, scored on rows that it never saw."""

import numpy as np
from sklearn.model_selection import train_test_split

from featsift import PGGFE, MLkNN, metrics

rng = np.random.default_rng(0)
X = rng.normal(size=(2000, 100))
# Eight labels of falling frequency, each decided by two of the first 16 columns.
Y = X[:, 0:16:2] + X[:, 1:16:2] + rng.normal(0, 0.5, (2000, 8)) > np.linspace(0.5, 2.5, 8)
X_train, X_test, Y_train, Y_test = train_test_split(X, Y, random_state=0)

selector = PGGFE(verbose=True).fit(X_train, Y_train)

print("stage  columns  confidence drift  loss")
for number, stage in enumerate(selector.history_):
    print(f"{number:5}  {stage.n_features:7}  {stage.drift:16.3f}  {stage.loss:.3f}")
print("\nKept:", ", ".join(selector.get_feature_names_out()))
print("\nAverage precision of ML-kNN on held-out rows")
for title, columns in [("all columns", np.arange(100)), ("kept columns", selector.selected_)]:
    scores = MLkNN().fit(X_train[:, columns], Y_train).predict_proba(X_test[:, columns])
    print(f"  {len(columns):3} {title:13} {metrics.average_precision(Y_test, scores):.3f}")
