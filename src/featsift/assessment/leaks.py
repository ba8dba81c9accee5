"""Columns that give the target away."""

import numpy as np
from scipy.special import ndtri

from featsift.arrays import BoolArray, FloatArray, IntArray, Matrix
from featsift.data.blocks import dense
from featsift.data.dataset import Dataset
from featsift.measures.determination import Determination, measure_determination

#: Honest columns come nearer to a number than to a class: a diamond's weight to its price.
_SUSPECT_SHARE = {"regression": 0.95, "classification": 0.9, "multilabel": 0.9}
#: The chance that noise is flagged anywhere in the table.
_FALSE_ALARM = 0.01
_PURE = 0.99
#: Rows of the commoner class often go without a value for honest reasons.
_LARGEST_MARKED_CLASS = 0.6


def find_leaks(data: Dataset, determination: Determination, n_missing: IntArray) -> dict[int, str]:
    """Reasons by column, the strongest leak first."""
    found: dict[int, tuple[float, str]] = {}
    strength = _strength(data, determination)
    for column in np.flatnonzero(strength).tolist():
        found[column] = strength[column], f"on its own it {_verdict(data, determination, column)}"

    gappy = np.flatnonzero((n_missing > 0) & (n_missing < data.n_rows))
    if len(gappy):
        gaps = _gaps(data, gappy)
        of_gaps = measure_determination(gaps, np.ones(len(gappy), bool), data.target)
        strength = _strength(data, of_gaps)
        for place in np.flatnonzero(strength).tolist():
            reason = f"whether it is missing {_verdict(data, of_gaps, place)}"
            found[int(gappy[place])] = strength[place], reason
        if data.task != "regression":
            found = _marking_a_class(data, gappy, gaps) | found
    return {column: found[column][1] for column in sorted(found, key=lambda c: (-found[c][0], c))}


def _n_tests(data: Dataset) -> int:
    return data.n_columns * (data.target.n_outputs if data.task == "multilabel" else 1)


def _strength(data: Dataset, measured: Determination) -> FloatArray:
    """The explained share where it is suspect, else 0."""
    share = measured.share
    is_beyond_chance = share * np.sqrt(measured.n_pairs) > -ndtri(_FALSE_ALARM / _n_tests(data))
    if data.task == "regression":  # A price band gives the price away as far as a band can.
        share = np.minimum(share / np.maximum(measured.ceiling, 1e-12), 1)
    is_suspect = (share >= _SUSPECT_SHARE[data.task]) & (measured.n_pairs >= data.n_rows / 2 - 1)
    return np.where(is_suspect & is_beyond_chance, measured.share, 0)


def _verdict(data: Dataset, measured: Determination, place: int) -> str:
    share, name = measured.share[place], data.target.names[measured.label[place]]
    if share < _SUSPECT_SHARE[data.task]:
        return f"cuts {name} into ranges that hardly overlap"
    return f"explains {share:.1%} of {name}"


def _gaps(data: Dataset, columns: IntArray) -> Matrix:
    """1 where these columns are missing."""
    if data.is_sparse:
        gaps = data.numbers(columns=columns).copy()
        gaps.data = np.isnan(gaps.data).astype(np.uint8)
        gaps.eliminate_zeros()
        return gaps
    flags = np.empty((data.n_rows, len(columns)), np.uint8, order="F")
    for place, column in enumerate(columns.tolist()):
        values, levels = data.values[:, column], data.levels.get(column)
        flags[:, place] = np.isnan(values) if levels is None else values == levels.index(None)
    return flags


def _marking_a_class(
    data: Dataset, columns: IntArray, gaps: Matrix
) -> dict[int, tuple[float, str]]:
    """Columns that are filled in, or missing, for one class only and for most of its rows."""
    target = data.target
    indicators = target.indicators.astype(np.float64)
    sizes = indicators.sum(axis=0)
    found = {}
    for place, column in enumerate(columns.tolist()):
        flags = gaps[:, [place]]
        is_missing: BoolArray = dense(flags)[:, 0] > 0
        for state, rows in (("missing", is_missing), ("filled in", ~is_missing)):
            counts, n_rows = rows @ indicators, rows.sum()
            chance = np.maximum(sizes / data.n_rows, 1e-300) ** counts
            is_marked = (counts >= _PURE * n_rows) & (counts >= sizes / 2)
            is_marked &= (sizes <= _LARGEST_MARKED_CLASS * data.n_rows) & (counts >= 5)
            for output in np.flatnonzero(is_marked & (chance < _FALSE_ALARM / _n_tests(data))):
                if data.task == "multilabel":
                    which = f"{target.names[output]} = 1"
                else:
                    which = (
                        f"{target.names[0]} = {target.original[(target.values == output).argmax()]}"
                    )
                reason = (
                    f"{int(counts[output])} of the {n_rows} rows where it is {state} have {which}"
                )
                found[column] = (
                    min(counts[output] / sizes[output], _SUSPECT_SHARE[data.task]),
                    reason,
                )
    return found
