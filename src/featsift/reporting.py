"""From a fitted selector and its data to `report.html`."""

import os
from collections.abc import Sequence
from typing import Any

from featsift.assessment.column_audit import audit
from featsift.assessment.result import Assessment
from featsift.data.files.atomic import write_text
from featsift.measures.kept import redundancy_among_kept
from featsift.report.page import render_report
from featsift.report.results import check_selector


def save_report(
    selector: Any,
    path: str | os.PathLike[str],
    X: Any = None,
    y: Any = None,
    *,
    assessment: Assessment | None = None,
    title: str = "Feature selection",
    notes: Sequence[str] = (),
    code: str | None = None,
) -> None:
    """Write one self-contained HTML page about a fitted selector, whole or not at all.

    Parameters
    ----------
    selector : fitted selector of featsift
    path : str or path-like
    X, y : optional
        The data of `fit`. X adds the overlap among the kept columns, and both add the audit.
    assessment : Assessment, optional
        What `assess` said about the selector. It adds the verdict and the cost of the reduction.
    title : str, optional
    notes : list of str, optional
        Plain text, shown under the verdict.
    code : str, optional
        The text that repeats the run; by default, Python that builds the selector.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sklearn.datasets import load_iris
    >>> from featsift import MRMR, save_report
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "report.html")
    ...     save_report(MRMR(n_features_to_select=2).fit(X, y), path, X, y)
    ...     "2 of 4 columns" in path.read_text("utf-8")
    True
    """
    check_selector(selector, "save_report")
    if X is None and y is not None:
        raise ValueError("save_report got y without X; the audit needs both.")
    page = render_report(
        selector,
        assessment=assessment,
        redundancy=None if X is None else redundancy_among_kept(selector, X),
        findings=None if y is None else audit(X, y, task=selector.task_),
        title=title,
        notes=notes,
        code=code,
    )
    write_text(path, page)
