"""Which of the audit's suspected leaks to leave out of a selection."""

from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import ndtri

from featsift.arrays import FloatArray
from featsift.assessment.column_audit import audit_columns
from featsift.data.dataset import Dataset
from featsift.data.encoding import Kind
from featsift.measures.determination import measure_determination
from featsift.measures.variance import f_test
from featsift.models.learner import Learner

Policy = Literal["auto", "drop", "keep"]

#: The chance, for each of two tests, that unrelated columns seem related.
_FALSE_ALARM = 0.005
_MAX_ROWS = 20_000
_FIXED_BY_GROUP = 0.9


class Suspect(NamedTuple):
    """A suspected leak. `excuse` says why it stays a candidate, and is None if it is left out."""

    name: str
    reason: str
    excuse: str | None


def judge_suspects(
    data: Dataset,
    findings: list[tuple[int, str, str]],
    policy: Policy,
    keep: Collection[str],
    seed: int,
) -> list[Suspect]:
    """The leaks among `audit_columns`' findings.

    One that stays would crowd out the honest columns, so by default it goes.
    """
    leaks = {column: reason for column, kind, reason in findings if kind == "leak"}
    identifiers = {column for column, kind, _ in findings if kind == "identifier"}
    confirmed = _across_groups(data, leaks, seed) if policy == "auto" else leaks

    def excuse(column: int) -> str | None:
        if policy == "keep" or data.names[column] in keep:
            return "it was asked for"
        if column not in confirmed:
            return "it may only tell the groups apart, which grouped folds do not reward"
        if policy == "auto" and column not in identifiers and _stands_alone(data, column, seed):
            return "no other column is related to it, as one would be if it came from the target"
        return None

    return [Suspect(data.names[column], leaks[column], excuse(column)) for column in leaks]


def _across_groups(data: Dataset, leaks: Mapping[int, str], seed: int) -> Collection[int]:
    """Where the group fixes the target, a leak must also show among one row per group."""
    if data.groups is None or not leaks:
        return leaks
    codes = np.unique(data.groups, return_inverse=True)[1]
    of_groups = measure_determination(codes[:, None], np.ones(1, bool), data.target)
    if of_groups.share[0] < _FIXED_BY_GROUP:
        return leaks
    order = np.random.default_rng(seed).permutation(data.n_rows)
    rows = order[np.unique(codes[order], return_index=True)[1]]
    thinned = Dataset.build(data.table.part(rows), data.target.original[rows], task=data.task)
    return {column for column, kind, _ in audit_columns(thinned) if kind == "leak"}


def _stands_alone(data: Dataset, column: int, seed: int) -> bool:
    """Whether it is a complete measurement that no other column predicts, so the target's cause.

    Whatever predicts the target also predicts a column that was derived from it.
    """
    if data.kinds[column] != Kind.NUMBER or data.moments.n_missing[column]:
        return False
    rows = np.random.default_rng(seed).permutation(data.n_rows)[:_MAX_ROWS]
    values = data.standardized(rows, np.array([column]))[:, 0]
    levels, codes = np.unique(values, return_inverse=True)
    if len(levels) <= max(2, data.target.n_outputs * (data.task == "classification")):
        return False  # The classes under other names.
    others = np.flatnonzero((np.arange(data.n_columns) != column) & (data.moments.std > 0))
    if not len(others):
        return True
    rest = Dataset.build(data.table.take(rows, others), codes, task="regression")
    p_values = f_test(rest).p_values
    assert p_values is not None
    return p_values(1.0).min() * len(others) > _FALSE_ALARM and not _is_predicted(rest, seed)


def _is_predicted(data: Dataset, seed: int) -> bool:
    """A model also finds curves and interactions. The rows come in random order."""
    learner, columns = Learner(None, data, seed, quick=True), np.arange(data.n_columns)
    train, test = np.array_split(np.arange(data.n_rows), [2 * data.n_rows // 3])
    predicted: FloatArray = learner.fit(train, columns).predict(learner.inputs(test, columns))
    truth = data.target.values[test]
    if not np.ptp(predicted) or not np.ptp(truth):
        return False
    return bool(np.corrcoef(predicted, truth)[0, 1] * np.sqrt(len(test)) > -ndtri(_FALSE_ALARM))
