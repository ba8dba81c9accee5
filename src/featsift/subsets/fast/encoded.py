"""Fast scores behind a step that codes text or fills gaps.

Such a step treats each column alone, so one fit a fold serves every subset. A column then stands
for its terms in that fold's own table of numbers, which has a fast scorer of its own.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.impute import SimpleImputer

from featsift.arrays import FloatArray, IntArray
from featsift.data.numeric import MAX_LEVELS, NumericEncoder
from featsift.models.learner import Learner
from featsift.models.splits import Fold
from featsift.subsets.batch import Batch, Grouping
from featsift.subsets.fast.base import FastScorer
from featsift.subsets.refit import Refitter

_MAX_CELLS = 2**26


def is_plain_encoder(step: Any) -> bool:
    """Whether the step treats each column alone, and passes complete numbers on unchanged."""
    if type(step) is NumericEncoder:
        return True
    return type(step) is SimpleImputer and str(step.missing_values) == "nan"


@dataclass(frozen=True, eq=False)
class EncodedScorer:
    """`scorer_for` makes the scorer of the steps that follow `encoder`."""

    name: str
    refitter: Refitter
    encoder: Any
    scorer_for: Callable[[Refitter], FastScorer]

    @staticmethod
    def suits(encoder: Any, refitter: Refitter) -> bool:
        """Whether the encoder has work to do, and all the folds' tables fit in memory."""
        data = refitter.learner.data
        if data.is_sparse or data.is_partitioned:
            return False
        n_terms = data.n_columns + sum(min(len(of), MAX_LEVELS) for of in data.levels.values())
        if len(refitter.folds) * data.n_rows * n_terms > _MAX_CELLS:
            return False
        if type(encoder) is NumericEncoder:
            return data.has_words or data.has_gaps
        return data.has_gaps and not (data.has_words or encoder.add_indicator)

    def chunk_size(self, batch: Batch) -> int:
        scorer, terms = self._folds[0]
        return max(1, scorer.chunk_size(terms.members_of(batch)) // len(self._folds))

    def fold_scores(self, batch: Batch) -> FloatArray:
        """One row of fold scores per subset of the table's columns; NaN declines it."""
        scores = np.full((len(batch), len(self._folds)), np.nan)
        for of_fold, (scorer, terms) in zip(scores.T, self._folds, strict=True):
            coded = terms.members_of(batch)
            # A step of one term is scored by an update, which a batch of wider ones is not.
            is_step = np.count_nonzero(coded.signs, axis=1) == 1
            narrow = Batch(coded.base, coded.flips[:, :1])
            for rows, whole in ((is_step, narrow), (~is_step, coded)):
                if (rows := rows & (coded.sizes > 0)).any():
                    of_fold[rows] = scorer.fold_scores(whole[rows])[:, 0]
        return scores

    @cached_property
    def _folds(self) -> list[tuple[FastScorer, Grouping]]:
        return [self._prepare(fold) for fold in self.refitter.folds]

    def _prepare(self, fold: Fold) -> tuple[FastScorer, Grouping]:
        (train, test), data, encoder = fold, self.refitter.learner.data, clone(self.encoder)
        with warnings.catch_warnings():  # Of empty columns, which no subset need hold.
            warnings.filterwarnings("ignore", "Skipping features")
            fitted = encoder.fit_transform(data.table.take(train))
            values = np.zeros((data.n_rows, fitted.shape[1]))
            values[train], values[test] = fitted, encoder.transform(data.table.take(test))
        learner = Learner(None, data.with_values(values), self.refitter.learner.seed)
        scorer = self.scorer_for(replace(self.refitter, learner=learner, folds=[fold]))
        return scorer, Grouping(_sources(encoder), data.n_columns)


def _sources(encoder: Any) -> IntArray:
    """The column behind each term. An imputer drops a column of nothing but gaps."""
    if type(encoder) is NumericEncoder:
        return encoder.sources_
    return np.flatnonzero(~np.isnan(encoder.statistics_.astype(float)))
