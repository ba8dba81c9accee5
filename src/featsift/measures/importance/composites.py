"""Looking through pipelines, searches and one-per-label models to the models inside."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import Pipeline

from featsift.arrays import FloatArray, IntArray
from featsift.measures.importance.readers import Reader, readers_of
from featsift.models.per_label import PerLabel
from featsift.models.targets import CodedClassifier


@dataclass(frozen=True)
class Through:
    """A reader of a pipeline's last step, as a reader of the pipeline's own columns."""

    reader: Reader
    steps: Pipeline
    sources: IntArray
    n_columns: int

    def __call__(self, X: Any, share: FloatArray) -> FloatArray:
        values = self.reader(None if X is None else self.steps.transform(X), share)
        return np.bincount(self.sources, values, self.n_columns).astype(np.float64)


def offered_by(model: Any, n_columns: int) -> dict[str, Reader]:
    """`readers_of` for a model that may be made of other models."""
    for inner in ("best_estimator_", "regressor_"):
        if hasattr(model, inner):
            return offered_by(getattr(model, inner), n_columns)
    if isinstance(model, CodedClassifier):
        return offered_by(model.model, n_columns)
    if isinstance(model, Pipeline):
        return _of_pipeline(model, n_columns)
    if isinstance(model, PerLabel | OneVsRestClassifier | MultiOutputClassifier):
        # A label with one value in the training rows gets a stand-in that has no classes.
        members = [member for member in model.estimators_ if hasattr(member, "classes_")]
        return _summed([offered_by(member, n_columns) for member in members])
    return readers_of(model)


def _summed(offers: list[dict[str, Reader]]) -> dict[str, Reader]:
    def total(kind: str) -> Reader:
        return lambda X, share: np.sum([offer[kind](X, share) for offer in offers], axis=0)

    kinds = offers[0] if offers else ()
    return {kind: total(kind) for kind in kinds if all(kind in offer for offer in offers)}


def _of_pipeline(pipeline: Pipeline, n_columns: int) -> dict[str, Reader]:
    steps = pipeline[:-1]
    if all(step in (None, "passthrough") for _, step in steps.steps):
        return offered_by(pipeline[-1], n_columns)
    names = list(getattr(pipeline, "feature_names_in_", [f"x{i}" for i in range(n_columns)]))
    try:
        sources = _trace(steps.get_feature_names_out(names), names)
    except AttributeError:  # A step that does not name its outputs.
        return {}
    if sources is None:
        return {}
    return {
        kind: Through(reader, steps, sources, n_columns)
        for kind, reader in offered_by(pipeline[-1], len(sources)).items()
    }


def _trace(outputs: Sequence[str], inputs: list[str]) -> IntArray | None:
    """The input behind each output; None if one, such as a principal component, has no single one.

    scikit-learn names an output `[step__][missingindicator_]input[_level]`.
    """
    position_of = {name: position for position, name in enumerate(inputs)}
    sources = []
    for output in outputs:
        starts = [0, *(mark.end() for mark in re.finditer("__|missingindicator_", output))]
        ends = [len(output), *(mark.start() for mark in re.finditer("_", output))]
        found = [output[a:b] for a in starts for b in ends if output[a:b] in position_of]
        if not found:
            return None
        # A step may be named like a column; the column comes later in the name.
        own = [name for name in found if not output.startswith(f"{name}__")] or found
        sources.append(position_of[max(own, key=len)])
    return np.array(sources, dtype=np.intp)
