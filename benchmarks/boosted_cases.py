"""The tables, splits, models and peers' results that benchmarks/boosted.py compares on."""

import pickle
from dataclasses import dataclass
from functools import cache

import joblib
import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy import stats
from scipy.io import loadmat
from sklearn.metrics import get_scorer
from sklearn.model_selection import KFold, train_test_split

from benchmarks.harness import DATA, ROOT, Peer

PEERS = Peer("boosted", ("shap-hypetune", "setuptools<81", "lightgbm==4.7.0", "Boruta", "pandas"))
#: With LightGBM's own settings, RFECV alone would take 40 minutes on madelon.
MODEST = {
    "n_estimators": 50,
    "num_leaves": 15,
    "learning_rate": 0.15,
    "max_bin": 63,
    "importance_type": "gain",
}
SPACE = {
    "num_leaves": stats.randint(4, 33),
    "learning_rate": stats.uniform(0.03, 0.3),
    "min_child_samples": stats.randint(5, 61),
    "colsample_bytree": stats.uniform(0.5, 0.5),
}
MADELON_TRUE = {28, 48, 64, 105, 128, 153, 241, 281, 318, 336}
MADELON_TRUE |= {338, 378, 433, 442, 451, 453, 455, 472, 475, 493}


@cache
def table(name):
    """Numbers only, with text as codes, since RFECV takes nothing else."""
    if name == "madelon":
        matrices = loadmat(DATA / "tabular" / "madelon.mat")
        return matrices["X"].astype(float), matrices["Y"].ravel()
    frame = pd.read_csv(DATA / "tabular" / f"{name}.csv").drop(columns="Id", errors="ignore")
    y = frame.pop("SalePrice" if name == "house_prices" else "class").to_numpy()
    for column in frame.select_dtypes(exclude="number"):
        frame[column] = frame[column].astype("category").cat.codes
    return frame.to_numpy(float), y


@dataclass(frozen=True)
class Case:
    """A quarter of the rows is held out; of the rest, a quarter is the validation set."""

    name: str
    seed: int = 0

    @property
    def is_regression(self):
        return self.name == "house_prices"

    def model(self, **settings):
        kind = LGBMRegressor if self.is_regression else LGBMClassifier
        return kind(n_jobs=1, verbose=-1, force_col_wise=True, random_state=0, **settings)

    def _halves(self, X, y):
        X_fit, X_out, y_fit, y_out = train_test_split(X, y, random_state=self.seed)
        return (X_fit, y_fit), (X_out, y_out)

    @property
    def seen(self):
        return self._halves(*table(self.name))[0]

    @property
    def train_and_validation(self):
        return self._halves(*self.seen)

    @property
    def folds(self):
        return list(KFold(5, shuffle=True, random_state=0).split(self.seen[0]))

    def held_out_score(self, model, columns):
        """AUC or R^2 of the model, fitted on all rows that the selectors saw."""
        (X, y), (X_out, y_out) = self._halves(*table(self.name))
        columns, scorer = np.sort(columns), get_scorer("r2" if self.is_regression else "roc_auc")
        return scorer(model.fit(X[:, columns], y), X_out[:, columns], y_out)


def peer(function, *arguments):
    """A peer's result, from benchmarks/results/ if it has run on these arguments before."""
    # A frozen distribution carries a random state, which differs from run to run.
    key = joblib.hash([list(SPACE) if part is SPACE else part for part in arguments])
    file = ROOT / "benchmarks" / "results" / "boosted" / f"{function}-{key}"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps(PEERS.call(function, *arguments)))
    return pickle.loads(file.read_bytes())


def hypetune(case, name, step, settings):
    return peer("hypetune", name, case.model(**settings), step, *case.train_and_validation)


def hypetune_search(case):
    model, data = case.model(**MODEST), case.train_and_validation
    return peer("hypetune_search", model, 0.1, SPACE, 30, case.seed, *data)


def rfecv(case):
    scoring = "r2" if case.is_regression else "neg_log_loss"
    return peer("rfecv", case.model(**MODEST), scoring, case.folds, *case.seen)


def boruta_py():
    return peer("boruta", Case("madelon").model(), *table("madelon"))
