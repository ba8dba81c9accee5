"""The public estimator."""

import math
from dataclasses import dataclass
from itertools import count

from featsift.data.dataset import Dataset
from featsift.progress import progress_bar
from featsift.selectors.auto.arena import Arena
from featsift.selectors.auto.conclusion import INTERRUPTED, OUT_OF_TIME, conclude
from featsift.selectors.auto.course import Course
from featsift.selectors.boosted.base import TakesEvalSet
from featsift.selectors.budget import deadline_of
from featsift.selectors.candidates import Candidates
from featsift.selectors.search import ModelSelector
from featsift.selectors.selection import Selection
from featsift.subsets.evaluator import OutOfTime


@dataclass(kw_only=True, eq=False, repr=False)
class AutoSelector(TakesEvalSet, ModelSelector):
    """Race unlike methods against your model, and keep the columns of the one that wins.

    In each fold every method ranks the columns on the training rows, and the model scores its
    leaders on the rows held out. Methods that the race cannot tell apart have their rankings
    merged. A large table is sampled.

    Parameters
    ----------
    estimator : estimator, optional
        The model that judges: by default a light LightGBM, or ML-kNN for a label matrix.
    n_features_to_select : int, float or "auto", default="auto"
        "auto" is the smallest size that does about as well as the best, all columns included.
    cv, scoring, time_budget, keep, feature_groups, task, random_state, n_jobs, verbose
        As in every selector.

    Attributes
    ----------
    method_ : str
        The method that won, or "merged ranking".
    explanation_ : str
        A few sentences on why it won and why this many columns stay.
    race_ : list of Entry
        Each method's `outcome`, `score` and how far it is `behind`; the winner first.
    path_ : list of points
        One per size scored, with `n_features`, `support`, `score` and `std`.
    search_score_ : float
        The score at the chosen size. It is optimistic, since it chose the method and the size.
    scores_ : array
        From 1 for the first place down toward 0. `summary()` adds `votes`: how many of the
        methods that finished the race would keep the column.
    n_rows_used_ : int
        The rows that the race ran on.

    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> from featsift import AutoSelector
    >>> X, y = make_friedman1(500, 20, random_state=0)
    >>> selector = AutoSelector().fit(X, y)
    >>> selector.get_support(indices=True).tolist()
    [0, 1, 2, 3, 4]
    >>> selector.method_
    'tree elimination'
    """

    def _select(self, data: Dataset, candidates: Candidates, seed: int) -> Selection:
        arena = Arena.build(
            self, data, self._eval_set, candidates, seed, deadline_of(self.time_budget)
        )
        course, stop, steps = Course(arena), None, count(1)
        try:
            with progress_bar(type(self).__name__, None, self.verbose) as show:
                course.race.report = course.walk.report = lambda _: show(next(steps))
                course.run()
            stop = OUT_OF_TIME if course.is_cut else None
        except OutOfTime:
            stop = OUT_OF_TIME
        except KeyboardInterrupt:
            stop = INTERRUPTED
        finally:
            arena.stop_at(-math.inf)  # Methods that still run in threads stop at their next fit.
        return conclude(course, stop)
