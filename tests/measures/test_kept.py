import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from featsift import UnivariateSelector
from featsift.measures.kept import redundancy_among_kept


@pytest.fixture(scope="module")
def fitted():
    rng = np.random.default_rng(0)
    shared = rng.normal(size=(300, 1))
    X = pd.DataFrame(np.exp(shared * [0, 1, -2, 0.5, 3] + rng.normal(size=(300, 5))))
    X.columns = list("abcde")
    return UnivariateSelector(n_features_to_select=4).fit(X, shared[:, 0]), X


@pytest.mark.parametrize("measure", ["pearson", "spearman"])
def test_it_is_the_correlation_of_the_best_kept_columns_found_by_name(fitted, measure):
    selector, X = fitted
    result = redundancy_among_kept(selector, X[list("edcba")], measure=measure, top=3)
    assert result.names == X.columns[selector.selected_[:3]].tolist()
    assert result.n_kept == 4
    np.testing.assert_allclose(result.values, X[result.names].corr(measure).abs(), atol=1e-5)


def test_a_sparse_matrix_gives_the_same(fitted):
    selector, X = fitted
    np.testing.assert_allclose(
        redundancy_among_kept(selector, sparse.csr_array(X.to_numpy())).values,
        redundancy_among_kept(selector, X).values,
        atol=1e-5,
    )


@pytest.mark.parametrize("measure", ["pearson", "spearman", "mutual_info"])
def test_text_columns_are_measured_whatever_the_order_of_the_rows(measure):
    rng = np.random.default_rng(0)
    town = rng.integers(6, size=600)
    X = pd.DataFrame({"town": town, "region": town // 2, "colour": rng.integers(3, size=600)})
    X = X.map("v{}".format)
    selector = UnivariateSelector(n_features_to_select=3).fit(X, town % 2)
    result = redundancy_among_kept(selector, X, measure=measure)
    values = pd.DataFrame(result.values, result.names, result.names)
    assert values.loc["town", "region"] > 0.7 > 0.25 > values.loc["town", "colour"]
    shuffled = redundancy_among_kept(selector, X.sort_values("colour"), measure=measure)
    np.testing.assert_allclose(shuffled.values, result.values, atol=1e-5)
