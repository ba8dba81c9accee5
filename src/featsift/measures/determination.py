"""How far one column determines the target, by a function of any shape.

With the rows sorted by the column, neighbours have nearly the same target if the column determines
it. One minus their squared difference over that of random pairs estimates the R^2 of the best
function of the column, without the bias that many levels give a fitted one. The order of equal
values is averaged out, so the order of the file plays no part.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from featsift.arrays import BoolArray, FloatArray, IntArray, Matrix
from featsift.data.by_column import by_column, map_strips
from featsift.data.ordering import rank_columns, sort_columns
from featsift.data.target import Target
from featsift.parallel import kernel

#: A test needs the variance that about five rows of a class give; fewer can meet by chance.
_LEAST_SPREAD = 8.0


@dataclass(frozen=True, eq=False)
class Determination:
    """One entry per column.

    Attributes
    ----------
    share
        The explained share of the variance of the class, the target's rank, or the best label.
    label
        That best label.
    n_pairs
        The pairs of neighbours behind `share`, whose chance variance is at most its inverse.
    ceiling
        The share of a rank's variance that a column with so many ties can reach.
    n_commonest
        The rows that hold the column's commonest value.
    """

    share: FloatArray
    label: IntArray
    n_pairs: FloatArray
    ceiling: FloatArray
    n_commonest: IntArray


def measure_determination(values: Matrix, is_category: BoolArray, target: Target) -> Determination:
    """Measure each column of a dense or CSC matrix; missing is a value of its own."""
    n_rows = values.shape[0]
    if target.task == "regression":
        ranks = rank_columns(target.values[:, None], None).astype(np.float64)
        outputs = sparse.csr_array((ranks - ranks.mean()) / ranks.std())
    else:
        outputs = target.indicators.astype(np.float64)
    totals = np.array([outputs.sum(axis=0), (outputs**2).sum(axis=0)])

    def of_strip(strip: slice, own: Matrix) -> FloatArray:
        block = by_column(own, np.float64)
        ordered = sort_columns(block, None)
        if block.is_sparse:
            rows = np.append(block.rows, -1)[ordered.positions].astype(np.intp)
        else:
            rows = ordered.positions % n_rows
        held = outputs.indptr, outputs.indices, outputs.data
        sums, counts = _neighbour_sums(*ordered[:3], rows, is_category[strip], *held, totals)
        linear, squares, products = sums.transpose(1, 0, 2)
        spread = squares - linear**2 / np.maximum(2 * counts[:, :1], 1)
        loss = squares - 2 * products
        if target.task == "classification":  # Each row that differs counts in two classes.
            spread, loss = (part.sum(axis=1, keepdims=True) / 2 for part in (spread, loss))
        shares = np.where(spread >= _LEAST_SPREAD, 1 - loss / np.maximum(spread, 1), 0)
        return np.column_stack([shares.max(axis=1), shares.argmax(axis=1), counts])

    share, label, n_pairs, cubes, most = np.concatenate(map_strips(of_strip, values)).T
    ceiling = 1 - cubes / float(n_rows) ** 3
    return Determination(share, label.astype(np.intp), n_pairs, ceiling, most.astype(np.intp))


@kernel
def _neighbour_sums(
    values: FloatArray,
    weights: FloatArray,
    starts: IntArray,
    rows: IntArray,
    is_category: BoolArray,
    row_starts: IntArray,
    outputs: IntArray,
    amounts: FloatArray,
    totals: FloatArray,
) -> tuple[FloatArray, FloatArray]:
    """Over neighbouring pairs (a, b), per output: the sums of a + b, a^2 + b^2 and a b.

    Also per column: the pairs, the sum of cubed run lengths and the longest run. Two runs of equal
    values are linked only where one is a single row, which has no other neighbour.
    """
    n_columns, n_outputs = len(is_category), totals.shape[1]
    sums, counts = np.zeros((n_columns, 3, n_outputs)), np.zeros((n_columns, 3))
    run_of, sizes = np.empty(len(values), np.intp), np.zeros(len(values) + 2)
    links = np.zeros(len(values) + 2)  # links[run] joins it to the run before.
    seen_in, so_far, before = np.zeros(n_outputs, np.intp), np.zeros(n_outputs), np.zeros(n_outputs)
    run = 0
    for column in range(n_columns):
        unstored, first_run, previous = totals.copy(), run + 1, np.nan
        for entry in range(starts[column], starts[column + 1]):
            value, row = values[entry], rows[entry]
            if weights[entry] > 0:
                if run < first_run or (value != previous and not np.isnan(previous)):
                    run += 1
                    links[run] = run > first_run and not (is_category[column] or np.isnan(value))
                sizes[run], previous = sizes[run] + weights[entry], value
            run_of[entry] = run
            for held in range(row_starts[row], row_starts[row + 1] if row >= 0 else 0):
                unstored[0, outputs[held]] -= amounts[held]
                unstored[1, outputs[held]] -= amounts[held] ** 2
        for own in range(first_run, run + 1):
            links[own] *= min(sizes[own], sizes[own - 1]) == 1
            counts[column, 0] += sizes[own] - 1 + links[own]
            counts[column, 1] += sizes[own] ** 3
            counts[column, 2] = max(counts[column, 2], sizes[own])

        for entry in range(starts[column], starts[column + 1]):
            if weights[entry] == 0:
                continue
            own, row = run_of[entry], rows[entry]
            size = sizes[own]
            degree = (2 * (size - 1) + links[own] + links[own + 1]) / size
            link = links[own] / (size * sizes[own - 1]) if links[own] else 0.0
            first, stop = (row_starts[row], row_starts[row + 1]) if row >= 0 else (0, n_outputs)
            for held in range(first, stop):
                output = outputs[held] if row >= 0 else held
                amount = amounts[held] if row >= 0 else unstored[0, held]
                square = amount**2 if row >= 0 else unstored[1, held]
                if seen_in[output] != own:
                    before[output] = so_far[output] if seen_in[output] == own - 1 else 0.0
                    seen_in[output], so_far[output] = own, 0.0
                within = (amount * (2 * so_far[output] + amount) - square) / size
                sums[column, 0, output] += degree * amount
                sums[column, 1, output] += degree * square
                sums[column, 2, output] += within + link * amount * before[output]
                so_far[output] += amount
    return sums, counts
