"""The Levenberg-Marquardt network."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.datasets import make_friedman1
from sklearn.linear_model import LinearRegression
from sklearn.utils.estimator_checks import check_estimator

from featsift import LMNetworkRegressor
from featsift.models.marquardt import apply_tanh, damped_step, forward


def test_tanh_is_numpys():
    x = np.concatenate([np.linspace(-25, 25, 100_001), [1e-300, 1e300, np.inf, -np.inf, np.nan]])
    apply_tanh(values := x.copy())
    np.testing.assert_allclose(values, np.tanh(x), rtol=2e-15)


def test_step_solves_the_damped_normal_equations():
    rng = np.random.default_rng(0)
    inputs = np.vstack([rng.normal(size=(3, 40)), np.ones(40)])
    weights, residuals, shares = rng.normal(size=4 * 5 + 1), rng.normal(size=40), rng.random(30)
    jacobian = approx_fprime(weights, lambda w: forward(w, inputs)[1][:30], 1e-7)
    weighted = jacobian.T * shares
    expected = np.linalg.solve(weighted @ jacobian + 5 * np.eye(21), weighted @ residuals[:30])
    step = damped_step(weights, forward(weights, inputs)[0], residuals, inputs, shares, 5.0, 1e-9)
    assert step == pytest.approx(expected, abs=1e-5)


def test_learns_what_a_line_cannot_in_any_units():
    X, y = make_friedman1(800, 5, noise=0.5, random_state=0)
    X, y = X * [1, 1e6, 1e-6, 1, 1] + 100, 1e4 * y

    def score(model):
        return model.fit(X[:600], y[:600]).score(X[600:], y[600:])

    assert score(LMNetworkRegressor()) > 0.96 > 0.85 > score(LinearRegression())


def test_stopping_early_keeps_noise_out():
    X, y = (
        np.random.default_rng(0).normal(size=(400, 10)),
        np.random.default_rng(1).normal(size=400),
    )
    stopped = LMNetworkRegressor().fit(X[:150], y[:150])
    unchecked = LMNetworkRegressor(validation_fraction=0).fit(X[:150], y[:150])
    assert stopped.n_iter_ < unchecked.n_iter_ == 50
    assert stopped.score(X[150:], y[150:]) > -0.2 > unchecked.score(X[150:], y[150:])


def test_weights_decide_which_rows_count():
    x = np.random.default_rng(0).normal(size=(300, 1))
    is_first = np.arange(300) % 2 == 0
    y = np.where(is_first, x[:, 0], -x[:, 0])
    model = LMNetworkRegressor().fit(x, y, sample_weight=np.where(is_first, 1, 0.001))
    assert model.score(x[is_first], y[is_first]) > 0.98


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks():
    departure = {"check_sample_weight_equivalence_on_dense_data": "validation rows are sampled"}
    results = check_estimator(LMNetworkRegressor(), expected_failed_checks=departure, on_fail=None)
    assert not {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
