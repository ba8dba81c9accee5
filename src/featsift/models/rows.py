"""The rows that one of our models is given, checked by scikit-learn's rules."""

from typing import Any

from sklearn.utils import check_array
from sklearn.utils.validation import validate_data

from featsift.arrays import Matrix
from featsift.data.encoding import as_number_array


def check_rows(model: Any, X: Any, *, reset: bool, **options: Any) -> Matrix:
    """`validate_data`, less its inspection of each column of a pandas frame of plain numbers."""
    if (array := as_number_array(X)) is None:
        return validate_data(model, X, reset=reset, **options)
    validate_data(model, X, reset=reset, skip_check_array=True)
    return check_array(array, estimator=model, input_name="X", **options)
