"""How often do addition and elimination choose informative, redundant and noise columns?

The experiment of the article "Recursive Feature Selection: Addition or Elimination?": in each
fold, a Bayesian search tunes LightGBM and selects columns; the fold's other rows score the result.
Without Optuna, the search is random.
"""

from importlib.util import find_spec

import numpy as np
from lightgbm import LGBMClassifier
from scipy import stats
from sklearn.datasets import make_classification
from sklearn.model_selection import StratifiedKFold, cross_validate, train_test_split

from featsift import RecursiveAddition, RecursiveElimination, TunedSelector

COUNTS = {"informative": 8, "redundant": 6, "noise": 26}
SPACE = {"learning_rate": stats.loguniform(0.05, 0.4), "num_leaves": stats.randint(4, 32)}


def main():
    X, y = make_classification(
        3000,
        sum(COUNTS.values()),
        n_informative=COUNTS["informative"],
        n_redundant=COUNTS["redundant"],
        shuffle=False,  # The columns then come in the order of COUNTS.
        random_state=0,
    )
    kinds = np.repeat(list(COUNTS), list(COUNTS.values()))
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    model = LGBMClassifier(n_estimators=60, max_bin=63, verbose=-1)
    search = "bayes" if find_spec("optuna") else "random"

    print("Share of the columns of each kind that were chosen, over 5 folds\n")
    print(f"{'':22}" + "".join(f"{title:>13}" for title in [*COUNTS, "accuracy"]))
    accuracy = cross_validate(model, X, y, cv=folds)["test_score"].mean()
    print_row("All columns, untuned", np.ones(len(kinds)), kinds, accuracy)
    for kind in (RecursiveAddition, RecursiveElimination):
        tuned = TunedSelector(kind(model), SPACE, search=search, n_trials=12)
        supports, scores = [], []
        for train, test in folds.split(X, y):
            fit, validation = train_test_split(train, stratify=y[train], random_state=0)
            tuned.fit(X[fit], y[fit], eval_set=(X[validation], y[validation]))
            supports.append(tuned.support_)
            scores.append(tuned.score(X[test], y[test]))
        print_row(kind.__name__, np.mean(supports, axis=0), kinds, np.mean(scores))


def print_row(title, frequencies, kinds, accuracy):
    shares = "".join(f"{frequencies[kinds == kind].mean():>13.0%}" for kind in COUNTS)
    print(f"{title:22}{shares}{accuracy:>13.3f}")


if __name__ == "__main__":
    main()
