"""Forward search for a ridge model of the target, on the training rows alone.

Each pick adds one row to a Cholesky factor of the columns' correlations, which updates what every
other column could still explain. No matrix of all pairs is formed, and sparse input stays sparse.
"""

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.data.blocks import commonest_levels
from featsift.data.dataset import Dataset
from featsift.measures.outcomes import Outcomes
from featsift.measures.scores import settled
from featsift.measures.variance import weighted_z
from featsift.selectors.candidates import Candidates

#: A category takes part through 0/1 terms for its commonest levels.
_MAX_LEVELS = 12
#: One pass over the rows serves this many of the likeliest next picks.
_N_LIKELY = 16
_MAX_CELLS = 2**24


def forward_order(data: Dataset, candidates: Candidates, depth: int) -> IntArray:
    """All units: `depth` of them as picked, and the rest by what each would add to those.

    The penalty is columns over rows, which is the ridge that suits a signal spread over all the
    columns. So the search trusts correlations between columns as far as the rows can support.
    """
    terms, unit_of = _terms(data, candidates)
    n_terms, n_units = terms.n_columns, candidates.n_units
    penalty = min(1.0, n_terms / data.n_effective)
    covariances, unexplained = _with_target(terms)
    variances = np.full(n_terms, 1 + penalty)
    sizes = np.bincount(unit_of + 1, minlength=n_units + 1)[1:]
    # Each further term of a unit explains this share of what is left by chance alone.
    chance = (sizes - 1) / data.n_effective
    factor = np.empty((min(depth * sizes.max(), n_terms, _MAX_CELLS // n_terms), n_terms))
    correlations: dict[int, FloatArray] = {}
    picks: list[int] = []
    required, n_rows = np.flatnonzero(candidates.required).tolist(), 0
    while True:
        of_terms = np.where(unit_of >= 0, (covariances**2).sum(axis=1) / variances, 0.0)
        gains = settled(np.bincount(unit_of + 1, of_terms, n_units + 1)[1:] - chance * unexplained)
        gains[picks] = -np.inf
        unit = required[len(picks)] if len(picks) < len(required) else int(gains.argmax())
        if len(picks) == min(depth, n_units) or n_rows + sizes[unit] > len(factor):
            break
        picks.append(unit)
        for term in np.flatnonzero(unit_of == unit).tolist():
            if term not in correlations:
                is_due = (unit_of == unit) & (np.arange(n_terms) >= term)
                _look_ahead(terms, correlations, np.where(is_due, np.inf, of_terms))
            scale = 1 / np.sqrt(variances[term])
            row = (correlations[term] - factor[:n_rows, term] @ factor[:n_rows]) * scale
            factor[n_rows], n_rows = row, n_rows + 1
            loading = covariances[term] * scale
            unexplained -= loading @ loading
            covariances -= np.outer(row, loading)
            covariances[term] = 0.0
            variances = np.maximum(variances - row**2, penalty)
    rest = candidates.best_first(gains)
    return np.concatenate([np.array(picks, np.intp), rest[~np.isin(rest, picks)]])


def _terms(data: Dataset, candidates: Candidates) -> tuple[Dataset, IntArray]:
    """The table with 0/1 terms in place of categories, and each term's unit, or -1."""
    if not data.levels:
        return data, candidates.unit_of
    numbers = np.flatnonzero(~data.is_category)
    blocks, columns = [data.numbers(columns=numbers)], [numbers]
    for column in data.levels:
        codes = data.values[:, column]
        levels = commonest_levels(codes)
        # The commonest level is what the others are measured against.
        levels = levels[min(1, len(levels) - 1) : _MAX_LEVELS + 1]
        blocks.append(codes[:, None] == levels)
        columns.append(np.full(len(levels), column))
    return data.with_values(np.hstack(blocks)), candidates.unit_of[np.concatenate(columns)]


def _with_target(data: Dataset) -> tuple[FloatArray, float]:
    """Each column's covariance with the target's z-score or each outcome, and their variance."""
    if data.task == "regression":
        return data.project(weighted_z(data)), 1.0
    outcomes = Outcomes.of(data)
    return data.project(outcomes.shares), float(outcomes.totals @ (1 - outcomes.totals))


def _look_ahead(terms: Dataset, known: dict[int, FloatArray], merits: FloatArray) -> None:
    """Add the correlations of the most promising terms with all others, in one pass."""
    if len(known) * terms.n_columns > _MAX_CELLS:
        known.clear()
    merits[list(known)] = -np.inf
    likely = np.argsort(-merits, kind="stable")[: min(_N_LIKELY, len(merits) - len(known))]
    vectors = terms.standardized(columns=likely) * terms.share[:, None]
    known.update(zip(likely.tolist(), terms.project(vectors).T, strict=True))
