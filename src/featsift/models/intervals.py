"""Comparing scores that were measured on the same folds."""

import numpy as np
from scipy.special import stdtr, stdtrit

from featsift.arrays import BoolArray, FloatArray

_ROUNDING = 1e-12


def standard_error(fold_values: FloatArray) -> FloatArray:
    """The standard error of the mean along the last axis; 0 for a single fold."""
    n_folds = fold_values.shape[-1]
    return fold_values.std(axis=-1) / np.sqrt(max(1, n_folds - 1))


def paired_difference(scores: FloatArray, reference: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The mean of `scores - reference` over the folds (last axis), and its standard error.

    Pairing cancels how hard each fold is, so this error is far below that of either score.
    """
    differences = scores - reference
    return differences.mean(axis=-1), standard_error(differences)


def within_one_error(fold_scores: FloatArray, most: FloatArray | float = np.inf) -> BoolArray:
    """Per row of fold scores, whether it trails the best row by at most one paired error.

    The error counts as no more than `most`.
    With rows in order of size, `argmax` of the result is the one-standard-error choice.
    """
    best = fold_scores[fold_scores.mean(axis=1).argmax()]
    lead, error = paired_difference(best, fold_scores)
    return lead <= np.minimum(error, most) + _ROUNDING * np.abs(best).mean()


def corrected_margin(fold_values: FloatArray, overlap: float) -> float:
    """Half the width of the 95% interval of the mean of two or more fold values.

    Folds share training rows, so their spread understates the error. Nadeau and Bengio add
    `overlap`, the ratio of held-out rows to training rows, to the usual 1 / n.
    """
    n_folds = len(fold_values)
    variance = fold_values.var(ddof=1) * (1 / n_folds + overlap)
    return float(stdtrit(n_folds - 1, 0.975) * np.sqrt(variance))


def p_value_of(mean: float, margin: float, n_folds: int) -> float:
    """The two-sided p-value of a mean against 0, from the margin of its 95% interval."""
    if not margin:
        return float(not mean)
    return float(2 * stdtr(n_folds - 1, -abs(mean) / margin * stdtrit(n_folds - 1, 0.975)))
