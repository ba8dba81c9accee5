"""The recursive selectors, Boruta and the tuner, with a quick model."""

from lightgbm import LGBMClassifier

from featsift import Boruta, RecursiveAddition, RecursiveElimination, TunedSelector

MODEL = LGBMClassifier(
    n_estimators=10,
    learning_rate=0.4,
    num_leaves=6,
    reg_lambda=1,
    min_child_samples=5,
    n_jobs=1,
    verbose=-1,
)
SMALL = {"n_estimators": 10, "learning_rate": 0.4, "num_leaves": [4, 6]}

MEMBERS = {
    "RecursiveElimination": RecursiveElimination(MODEL, cv=2),
    "RecursiveAddition": RecursiveAddition(MODEL, cv=2),
    "Boruta": Boruta(MODEL),
    "TunedSelector": TunedSelector(RecursiveElimination(cv=2), SMALL),
}
