"""The honest score of a selector: it is run anew inside every fold."""

from typing import Any

import numpy as np

from featsift.arrays import IntArray
from featsift.assessment.experiment import Request, experiment
from featsift.assessment.held_out import HeldOut, Scores
from featsift.assessment.result import Assessment, CurvePoint
from featsift.assessment.signal import signal_p_value
from featsift.assessment.verdict import conclude
from featsift.checkpoint import CheckpointPath
from featsift.parallel import using_cores
from featsift.parameters import check_number
from featsift.progress import progress_bar
from featsift.selectors.picks import Pick, stability

_N_RANDOM, _N_CURVE_SIZES = 2, 6
_SIGNAL_LEVEL = 0.05
#: The default tolerance, as a share of what all columns gain over none.
_TOLERATED_SHARE = 0.05


def assess(
    selector: Any,
    X: Any,
    y: Any,
    *,
    estimator: Any = None,
    cv: Any = None,
    scoring: Any = None,
    groups: Any = None,
    sample_weight: Any = None,
    n_repeats: int = 1,
    tolerance: float | None = None,
    curve: bool = True,
    task: str = "auto",
    random_state: int | np.random.RandomState | None = 0,
    n_jobs: int | None = None,
    verbose: bool = False,
    checkpoint: CheckpointPath = None,
) -> Assessment:
    """Score a selector on rows that it never saw, beside all columns, random ones and none.

    Parameters
    ----------
    selector : selector
        One of featsift's or scikit-learn's, or a pipeline that ends in one. It is cloned, and
        fitted on the training rows of each fold.
    X, y, groups, sample_weight
        As in a selector's `fit`.
    estimator : estimator, optional
        The model that is scored. By default the selector's own, else LightGBM, or ML-kNN for a
        label matrix.
    cv : int, splitter or (train, test) pairs, optional
        The outer folds. By default five, or the selector's own if those are in time order. Groups
        and time order are handed on to the selector's splits.
    scoring : str or callable, optional
        By default the selector's own, else log loss, R^2 or label-ranking average precision.
    n_repeats : int, default=1
        How often a number of folds is reshuffled.
    tolerance : float, optional
        The largest drop in score that counts as no loss. By default 5% of what all columns gain
        over none.
    curve : bool, default=True
        Whether to score other numbers of columns too, which takes six more fits per fold.
    checkpoint : path, optional
        A file that keeps finished folds, so that the same call goes on after a crash.
    task, random_state, n_jobs, verbose
        As in every selector.

    Returns
    -------
    Assessment

    Examples
    --------
    >>> import numpy as np
    >>> from featsift import MRMR, assess
    >>> X = np.random.default_rng(0).normal(size=(60, 500))
    >>> assess(MRMR(n_features_to_select=5), X, np.arange(60) % 2, curve=False).outcome
    'no_signal'
    """
    if tolerance is not None:
        check_number("tolerance", tolerance, 0)
    request = Request(
        X, y, estimator, cv, scoring, groups, sample_weight, n_repeats, task, random_state
    )
    with (
        using_cores(n_jobs),
        experiment("assess", [selector], request, checkpoint) as run,
        progress_bar("assess", 2, verbose) as report,
    ):
        held_out, picks = run.held_out, list[Pick]()
        for pick in run.picks(0):
            picks.append(pick)
            report(len(picks) / len(held_out.folds))
        sizes = _curve_sizes(picks) if curve else []
        subsets = _baselines(picks, run.all_columns(picks), held_out.learner.seed)
        subsets += [_best(picks, size) for size in sizes]
        found = held_out.measure(subsets, 2, lambda share: report(1 + share))
    return _summarise(held_out, picks, sizes, found, tolerance)


def _baselines(picks: list[Pick], everything: list[IntArray], seed: int) -> list[list[IntArray]]:
    """Per fold: the selected columns, all, none, and random ones of the same number."""
    rng = np.random.default_rng(seed)
    selected: list[IntArray] = [np.flatnonzero(pick.support) for pick in picks]
    random = [
        [
            rng.choice(pool, len(own), replace=False)
            for pool, own in zip(everything, selected, strict=True)
        ]
        for _ in range(_N_RANDOM)
    ]
    return [selected, everything, [np.arange(0)] * len(picks), *random]


def _curve_sizes(picks: list[Pick]) -> list[int]:
    """Sizes below the whole in equal ratios, with the nearest moved to the selector's own."""
    n_columns = len(picks[0].support)
    if any(pick.order is None for pick in picks):
        return []
    if n_columns <= _N_CURVE_SIZES + 1:
        return list(range(1, n_columns))
    sizes = np.geomspace(1, n_columns, _N_CURVE_SIZES + 1)[:-1].round().astype(int)
    sizes = np.maximum(sizes, np.arange(1, _N_CURVE_SIZES + 1))
    if 0 < (own := int(np.median([pick.support.sum() for pick in picks]))) < n_columns:
        sizes[np.abs(np.log(sizes / own)).argmin()] = own
    return sizes.tolist()


def _best(picks: list[Pick], size: int) -> list[IntArray]:
    return [pick.order[:size] for pick in picks if pick.order is not None]


def _summarise(
    held_out: HeldOut,
    picks: list[Pick],
    sizes: list[int],
    found: list[Scores],
    tolerance: float | None,
) -> Assessment:
    data, scoring = held_out.learner.data, held_out.scoring
    selected, everything, none, *others = found
    by_fold, samples, _, subsets = zip(*others[:_N_RANDOM], strict=True)
    random = Scores(np.mean(by_fold, axis=0), np.mean(samples, axis=0), [], subsets[0])
    named = {"selected": selected, "all": everything, "random": random, "none": none}
    means = {name: float(scores.by_fold.mean()) for name, scores in named.items()}
    supports = np.array([pick.support for pick in picks])
    n_selected = supports.sum(axis=1).tolist()
    leads = {name: held_out.lead(selected, scores) for name, scores in named.items()}
    points = dict(zip(sizes, others[_N_RANDOM:], strict=True))
    if not sizes and (own := round(np.mean(n_selected))):
        points[own] = selected
    points[data.n_columns] = everything
    # Two tries at finding a signal, so the smaller p-value counts double.
    tries = [signal_p_value(s.leanings, held_out.folds, scoring) for s in (selected, everything)]
    p_value = min(1.0, 2 * min(tries))
    if tolerance is None:
        tolerance = _TOLERATED_SHARE * max(0.0, means["all"] - means["none"])
    has_signal = p_value <= _SIGNAL_LEVEL
    outcome, verdict = conclude(
        has_signal, leads["all"], tolerance, n_selected, data.n_columns, scoring.name
    )
    if has_signal and means["selected"] <= means["none"]:
        verdict = f"{verdict[:-1]}; yet with this model it scores no better than a constant."
    return Assessment(
        task=data.task,
        scoring=scoring.name,
        model="tempered " * held_out.is_tempered + held_out.model_name,
        n_rows=data.n_rows,
        names=data.names,
        score=means["selected"],
        score_all=means["all"],
        score_random=means["random"],
        score_none=means["none"],
        fold_scores={name: scores.by_fold.tolist() for name, scores in named.items()},
        versus_all=leads["all"],
        versus_random=leads["random"],
        versus_none=leads["none"],
        n_selected=n_selected,
        frequencies=supports.mean(axis=0).tolist(),
        stability=stability(supports),
        curve=[
            CurvePoint(size, *held_out.interval(scores.samples)) for size, scores in points.items()
        ],
        has_signal=has_signal,
        signal_p_value=p_value,
        tolerance=float(tolerance),
        outcome=outcome,
        verdict=verdict,
    )
