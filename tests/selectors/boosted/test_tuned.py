"""Joint tuning: the winner, the trials, and predictions."""

import pickle
import sys

import numpy as np
import pytest
from scipy import stats
from sklearn.base import is_classifier
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline

from featsift import (
    MRMR,
    Boruta,
    ImportanceSelector,
    RecursiveElimination,
    SequentialSelector,
    TunedSelector,
)
from tests.selectors.boosted.support import chosen, classifier, fuse, linear, mixed, regressor
from tests.support import basic_labels

FOLDS = KFold(3, shuffle=True, random_state=0)
ALPHAS = np.logspace(-2, 4, 13)


@pytest.mark.parametrize(
    "make",
    [
        lambda model: ImportanceSelector(model, n_features_to_select=6),
        lambda model: SequentialSelector(model, n_features_to_select=3, cv=FOLDS),
    ],
)
def test_grid_finds_the_winner_of_nested_cross_validation(make):
    X, y = linear(60, 10, slopes=[1] * 6, noise=2)
    scores = [
        cross_val_score(make_pipeline(make(Ridge(a)), Ridge(a)), X, y, cv=FOLDS).mean()
        for a in ALPHAS
    ]
    tuned = TunedSelector(make(Ridge()), {"alpha": ALPHAS}, search="grid", cv=FOLDS).fit(X, y)
    best = ALPHAS[np.argmax(scores)]
    assert tuned.best_params_ == {"alpha": best}
    assert tuned.best_score_ == pytest.approx(max(scores))
    assert sorted(tuned.trials_["alpha"]) == ALPHAS.tolist()
    pipeline = make_pipeline(make(Ridge(best)), Ridge(best)).fit(X, y)
    assert tuned.predict(X) == pytest.approx(pipeline.predict(X))


@pytest.mark.parametrize("search", ["random", "bayes"])
def test_search_prunes_and_repeats_itself(search, capfd):
    if search == "bayes":
        pytest.importorskip("optuna")
    space = {"alpha": stats.loguniform(0.1, 1e6), "fit_intercept": [True, False]}
    space |= {"max_iter": stats.randint(50, 60), "solver": ["svd", "cholesky"]}
    X, y = linear()
    first, second = (
        TunedSelector(RecursiveElimination(Ridge()), space, search=search, n_trials=16).fit(
            X, y + 9
        )
        for _ in range(2)
    )
    trials = first.trials_
    assert trials.equals(second.trials_)
    assert len(trials) == 16
    assert set(trials["state"]) == {"pruned", "screened", "complete"}
    assert trials["max_iter"].dtype.is_integer()
    assert trials.filter(state="pruned")["score"].max() < first.best_score_
    assert first.best_params_["fit_intercept"]
    assert first.best_params_["alpha"] < 50
    assert first.best_score_ == first.selector_.search_score_
    assert chosen(first)[:3] == [0, 1, 2]
    assert capfd.readouterr() == ("", "")


def test_bayesian_search_closes_in():
    optuna = pytest.importorskip("optuna")
    space = {"alpha": optuna.distributions.FloatDistribution(1, 1e8, log=True)}
    tuned = TunedSelector(RecursiveElimination(Ridge(), cv=2), space, search="bayes")
    assert tuned.fit(*linear()).trials_["alpha"][15:].median() < 100  # Random draws give 10,000.


def test_missing_optuna_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[tune\]"'):
        TunedSelector(Boruta(), {"num_leaves": [4]}, search="bayes").fit(*linear())


def test_names_reach_the_model_or_the_selector():
    space = {"alpha": 7.0, "selector__alpha": 0.2, "percentile": [99], "estimator__tol": [0.5]}
    tuned = TunedSelector(Boruta(Ridge()), space).fit(*linear())
    assert (tuned.estimator_.alpha, tuned.estimator_.tol) == (7, 0.5)
    assert (tuned.selector_.alpha, tuned.selector_.percentile) == (0.2, 99)
    assert tuned.summary()["verdict"][0] == "confirmed"


def test_size_is_tuned_on_rows_that_did_not_choose_the_columns():
    X, y = linear(80, 60, slopes=(3, 3), noise=2)
    space = {"n_features_to_select": [1, 2, 20]}
    tuned = TunedSelector(ImportanceSelector(Ridge(30)), space, cv=list(FOLDS.split(X))).fit(X, y)
    assert (tuned.best_params_, chosen(tuned)) == ({"n_features_to_select": 2}, [0, 1])


def test_default_model_predicts_from_a_raw_table():
    (X, y), (X_new, y_new) = mixed(), mixed(300, seed=5)
    X, X_new = (frame.astype({"colour": str}) for frame in (X, X_new))
    names, space = np.array(["no", "yes"]), {"n_estimators": [1, 30], "max_bin": 31}
    tuned = TunedSelector(RecursiveElimination(cv=2), space).fit(X, names[y])
    tuned = pickle.loads(pickle.dumps(tuned))
    assert is_classifier(tuned)
    assert tuned.classes_.tolist() == ["no", "yes"]
    assert tuned.estimator_[-1].n_estimators == 30
    assert tuned.score(X_new.iloc[:, ::-1], names[y_new]) > 0.85
    one_by_one = [tuned.predict_proba(X_new[row : row + 1])[0] for row in range(8)]
    assert np.array_equal(one_by_one, tuned.predict_proba(X_new[:8]))
    assert tuned.predict(X_new.assign(colour=["pink", None] * 150)).shape == (300,)


def test_labels_are_predicted():
    X, Y = basic_labels()
    tuned = TunedSelector(RecursiveElimination(cv=2), {"n_estimators": [20]}).fit(X, Y)
    assert (tuned.predict(X) == Y).mean() > 0.9


def test_works_as_a_classifier_in_cross_validation():
    tuned = TunedSelector(RecursiveElimination(classifier(), cv=2), {"num_leaves": [3, 5]})
    assert cross_val_score(tuned, *mixed(), cv=2, scoring="roc_auc").min() > 0.9


def test_eval_set_scores_the_trials():
    X, y = linear(500)
    tuned = TunedSelector(ImportanceSelector(regressor()), {"n_estimators": [2, 30]})
    tuned.fit(X[:300], y[:300], eval_set=(X[300:], y[300:]))
    assert tuned.best_params_ == {"n_estimators": 30}
    assert tuned.best_score_ == pytest.approx(tuned.score(X[300:], y[300:]))


def test_empty_selection_predicts_the_mean():
    X, y = linear(slopes=(0,))
    tuned = TunedSelector(Boruta(Ridge(), max_iter=2), {"alpha": [1, 2]}).fit(X, y)
    assert chosen(tuned) == []
    assert tuned.predict(X[:2]) == pytest.approx([y.mean()] * 2)


def test_ctrl_c_and_time_budget_leave_a_model():
    X, y = linear()
    tuned = TunedSelector(RecursiveElimination(fuse(30), cv=2), {"alpha": ALPHAS}, n_jobs=1)
    with pytest.raises(KeyboardInterrupt):
        tuned.fit(X, y)
    assert tuned.interrupted_
    assert 1 <= len(tuned.trials_) < 13
    assert tuned.predict(X).shape == (300,)
    tuned.set_params(time_budget=1e-9).fit(X, y)
    assert (tuned.timed_out_, len(tuned.trials_), tuned.predict(X).shape) == (True, 1, (300,))


@pytest.mark.parametrize(
    ("selector", "space", "settings", "message"),
    [
        (MRMR(), {"alpha": [1]}, {}, "with a model"),
        (Boruta(Ridge()), {}, {}, "param_space"),
        (Boruta(Ridge()), {"tol": []}, {}, "'tol'"),
        (Boruta(Ridge()), {"cv": [2, 3]}, {}, "cannot vary 'cv'"),
        (Boruta(), {"num_leafs": [3]}, {}, "Did you mean 'num_leaves'"),
        (Boruta(Ridge()), {"tol": stats.uniform()}, {"search": "grid"}, "'tol'"),
        (Boruta(Ridge()), {"tol": [1]}, {"n_features_to_select": 2}, "Boruta takes no"),
    ],
)
def test_bad_parameter_is_named(selector, space, settings, message):
    with pytest.raises((ValueError, TypeError), match=message):
        TunedSelector(selector, space, **settings).fit(*linear())


def test_settings_of_the_default_model_hold_in_every_trial():
    X, y = linear(80, 5, slopes=[1, 1])
    selector = ImportanceSelector({"n_estimators": 7, "num_leaves": 9}, n_features_to_select=2)
    tuned = TunedSelector(selector, {"num_leaves": [3, 4]}, cv=2).fit(X, y)
    model = tuned.estimator_[-1]
    assert (model.n_estimators, model.num_leaves) == (7, tuned.best_params_["num_leaves"])
    assert tuned.score(X, y) > 0.2
