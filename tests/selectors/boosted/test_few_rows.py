"""Tiny wide tables, and Ctrl-C before anything is finished."""

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import expit
from sklearn.linear_model import Ridge
from sklearn.metrics import log_loss

from featsift import Boruta, RecursiveAddition, RecursiveElimination, SequentialSelector
from featsift.data.dataset import Dataset
from featsift.models.batch_metrics import METRICS
from featsift.selectors.boosted.path import parsimonious
from featsift.selectors.boosted.walk import Step, Walk
from featsift.selectors.candidates import Candidates
from featsift.subsets.validation import Validator
from tests.selectors.boosted.support import chosen, classifier, fuse, linear


def test_tempered_log_loss_is_that_of_the_best_shrinking():
    rng = np.random.default_rng(0)
    y = np.arange(400) % 2
    odds = rng.normal(2 * y - 1, np.sqrt(2))  # These are the true log odds.
    best = minimize_scalar(lambda t: log_loss(y, expit(t * odds)), bounds=(0, 1)).fun
    chances = expit(np.array([1, 6])[:, None, None] * np.column_stack([-odds, odds]))
    metric = METRICS["classification"]["neg_tempered_log_loss"]
    assert metric.measure(y, chances, np.full(400, 1 / 400)) == pytest.approx(-best, abs=0.005)


def test_a_search_with_the_default_model_keeps_more_than_one_of_four_causes():
    rng = np.random.default_rng(2)
    X = rng.normal(size=(100, 8))
    y = X[:, :4].sum(axis=1) + 1.2 * rng.normal(size=100) > 0
    assert sorted(SequentialSelector().fit(X, y).selected_) == [0, 1, 2, 3]


def test_only_the_default_score_on_few_rows_is_tempered():
    X, y = linear(1000, 3)
    names = [
        RecursiveAddition(classifier(), cv=2, scoring=scoring).fit(X[:n], y[:n] > 0).scoring_
        for n, scoring in [(999, None), (1000, None), (999, "neg_log_loss")]
    ]
    assert names == ["neg_tempered_log_loss", "neg_log_loss", "neg_log_loss"]


@pytest.mark.parametrize(
    ("size", "loss", "is_excused"), [(2, 0.01, True), (2, 0.05, False), (40, 0.05, True)]
)
def test_a_large_standard_error_excuses_only_a_small_loss_or_a_large_subset(size, loss, is_excused):
    data = Dataset.build(*linear(100, 60))
    candidates = Candidates(np.arange(60), np.zeros(60, bool), None)
    walk = Walk(Validator.build(Ridge(), data, None, 2, None, 0), candidates, lambda: False)
    noisy = 0.6 - loss + np.array([-0.2, 0.2])
    for n_units, scores in [(60, np.full(2, 0.6)), (size, noisy)]:
        walk.steps.append(Step(np.tile(np.arange(n_units), (2, 1)), np.zeros((2, n_units)), scores))
    assert parsimonious(walk).size == (size if is_excused else 60)


@pytest.mark.parametrize("kind", [RecursiveElimination, RecursiveAddition])
@pytest.mark.parametrize(("size", "expected"), [("auto", list(range(12))), (3, [0, 1, 2])])
@pytest.mark.parametrize("n_fits", [0, 2])
def test_ctrl_c_in_the_first_step_stores_an_answer(kind, size, expected, n_fits):
    selector = kind(fuse(n_fits), n_features_to_select=size, n_jobs=1)
    with pytest.raises(KeyboardInterrupt):
        selector.fit(*linear())
    assert (selector.interrupted_, selector.path_, chosen(selector)) == (True, [], expected)
    assert "interrupted" in selector.summary()["reason"][0]


@pytest.mark.parametrize("n_fits", [0, 1])
def test_ctrl_c_in_the_first_round_leaves_all_tentative(n_fits):
    selector = Boruta(fuse(n_fits))
    with pytest.raises(KeyboardInterrupt):
        selector.fit(*linear())
    assert (selector.interrupted_, selector.n_iter_, selector.tentative_.all()) == (True, 0, True)
