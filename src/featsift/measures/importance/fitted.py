"""One call for every kind of importance of every kind of model."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.stats import rankdata

from featsift.arrays import FloatArray, Index, IntArray
from featsift.data.table import Table
from featsift.measures.importance.composites import offered_by
from featsift.measures.importance.readers import READS_ROWS
from featsift.models.bare_booster import model_name
from featsift.models.learner import Learner
from featsift.models.scoring import Scoring
from featsift.parameters import check_choice

IMPORTANCES = ("auto", "gain", "split", "coefficient", "shap", "permutation")
AGGREGATIONS = ("mean", "median", "max", "rank")

_MAX_ROWS = {"shap": 1000, "coefficient": 20_000, "permutation": 20_000}
#: Few rows are shuffled several times, until about this many have been scored.
_ROWS_TO_SHUFFLE = 2000
_MAX_SHUFFLES = 5


def importance_kind(model: Any, n_columns: int, kind: str = "auto") -> str:
    """Resolve "auto" for a fitted model, and refuse a kind that it does not offer."""
    return _settle(model, list(offered_by(model, n_columns)), kind)


def model_importance(
    model: Any,
    learner: Learner,
    rows: Index,
    columns: Index,
    kind: str = "auto",
    *,
    scoring: Scoring | None = None,
    units: IntArray | None = None,
) -> FloatArray:
    """One value per column of `columns`, on which `learner` fitted `model`.

    Parameters
    ----------
    rows
        Where SHAP values, permutations and the spread behind coefficients are measured: training
        or held-out rows. Many rows are sampled with the learner's seed.
    kind
        One of `IMPORTANCES`. "auto" is gain for trees, coefficients for linear models and
        permutation for the rest. Only permutation can be negative.
    scoring
        The score whose loss permutation measures; None is the default one.
    units
        For permutation, a label per column: those with one label are shuffled together and share
        the loss equally. With any kind, a group's importance is then the sum over its columns.
    """
    data = learner.data
    n_columns = len(np.arange(data.n_columns)[columns])
    readers = offered_by(model, n_columns)
    kind = _settle(model, list(readers), kind)
    if kind in readers and kind not in READS_ROWS:
        return np.asarray(readers[kind](None, np.empty(0)), dtype=np.float64)

    rng = np.random.default_rng(learner.seed)
    weights = np.ones(data.n_rows) if data.weights is None else data.weights
    rows = np.arange(data.n_rows)[rows]
    rows = rows[weights[rows] > 0]
    if len(rows) == 0:
        return np.zeros(n_columns)
    if len(rows) > _MAX_ROWS[kind]:
        rows = np.sort(rng.choice(rows, _MAX_ROWS[kind], replace=False))
    X = learner.inputs(rows, columns)
    if sparse.issparse(X):  # LightGBM predicts from sparse matrices but not from sparse arrays.
        X = sparse.csr_matrix(X)
    if kind in readers:
        return readers[kind](X, weights[rows] / weights[rows].sum())

    score = scoring or Scoring.resolve(None, learner)
    # Shuffling a column that no tree splits on changes nothing.
    is_used = readers["split"](None, np.empty(0)) > 0 if "split" in readers else slice(None)
    units = np.arange(n_columns) if units is None else units
    n_shuffles = min(_MAX_SHUFFLES, -(-_ROWS_TO_SHUFFLE // len(rows)))
    orders = [rng.permutation(len(rows)) for _ in range(n_shuffles)]
    table, intact, losses = Table.wrap(X), score(model, X, rows), np.zeros(n_columns)
    for unit in np.unique(units[is_used]):
        members = np.flatnonzero(units == unit)
        scores = [score(model, table.shuffled(members, order), rows) for order in orders]
        losses[members] = np.mean(intact - np.array(scores)) / len(members)
    return losses


def aggregate(importances: FloatArray, how: str) -> FloatArray:
    """Combine the rows, one per model, each first scaled so that its positive values sum to 1."""
    if how == "rank":
        return rankdata(importances, axis=1).mean(axis=0) / importances.shape[1]
    totals = np.maximum(importances, 0).sum(axis=1, keepdims=True)
    return getattr(np, how)(importances / np.where(totals > 0, totals, 1), axis=0)


def _settle(model: Any, offered: list[str], kind: str) -> str:
    check_choice("importance", kind, IMPORTANCES)
    offered = [*offered, "permutation"]
    if kind == "auto":
        return offered[0]
    if kind not in offered:
        raise ValueError(
            f"{model_name(model)} has no importance={kind!r}; "
            f"it offers {', '.join(map(repr, offered))}."
        )
    return kind
