"""How much each column, on its own, says about the target."""

from collections.abc import Callable
from typing import Any

import numpy as np

from featsift.data.dataset import Dataset
from featsift.measures.chi_square import chi_square
from featsift.measures.information import TargetInformation
from featsift.measures.relief import relieff
from featsift.measures.scores import Relevance, any_of
from featsift.measures.variance import correlation, f_test

RELEVANCES: dict[str, Callable[[Dataset, int], Relevance]] = {
    "f": lambda data, seed: f_test(data),
    "pearson": lambda data, seed: correlation(data),
    "spearman": lambda data, seed: correlation(data.ranked),
    "mutual_info": lambda data, seed: TargetInformation(data).relevance(),
    "chi2": lambda data, seed: chi_square(data),
    "relieff": relieff,
}


def measure_relevance(data: Dataset, measure: Any, seed: int) -> Relevance:
    """Score every column by a name in `RELEVANCES`, or by a function like `f_classif`."""
    return _of_function(data, measure) if callable(measure) else RELEVANCES[measure](data, seed)


def _of_function(data: Dataset, function: Callable[..., Any]) -> Relevance:
    """The function sees filled numbers, without the constants, and one label at a time."""
    columns = np.flatnonzero(data.moments.std > 0)
    X, y = data.with_shuffled_codes(data.filled(columns=columns), columns), data.target.original
    options = {} if data.weights is None else {"sample_weight": data.weights}
    targets = [label for label in y.T if label.min() < label.max()] if y.ndim == 2 else [y]
    scores, smallest_p, has_p = np.zeros(data.n_columns), np.ones(data.n_columns), False
    for target in targets:
        result = function(X, target, **options)
        has_p = isinstance(result, tuple)
        values = np.asarray(result[0] if has_p else result, dtype=np.float64)
        if values.shape != columns.shape:
            raise ValueError(
                f"relevance must return one score for each of the {len(columns)} columns it is "
                f"given, not an array of shape {values.shape}."
            )
        scores[columns] += np.nan_to_num(values, posinf=1e300, neginf=-1e300) / len(targets)
        if has_p:
            smallest_p[columns] = np.fmin(smallest_p[columns], result[1])
    return Relevance(scores, (lambda effects: any_of(smallest_p, len(targets))) if has_p else None)
