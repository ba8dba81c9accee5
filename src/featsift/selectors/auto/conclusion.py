"""From a run, finished or not, to the answer and the account of it."""

import math
from dataclasses import dataclass, field

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.measures.pair_correlation import PairCorrelation
from featsift.models.intervals import paired_difference
from featsift.selectors.auto.arena import Arena
from featsift.selectors.auto.course import Course
from featsift.selectors.auto.exchange import units_of
from featsift.selectors.auto.methods import RELEVANCE
from featsift.selectors.auto.race import MERGED, Race
from featsift.selectors.auto.sizing import thriftiest
from featsift.selectors.boosted.path import best
from featsift.selectors.boosted.walk import Walk
from featsift.selectors.filters.explanation import explain
from featsift.selectors.selection import Selection
from featsift.subsets.history import make_point
from featsift.subsets.validation import ALL_ROWS

OUT_OF_TIME, INTERRUPTED = "the time budget ran out", "the run was interrupted"


@dataclass(frozen=True, eq=False)
class Entry:
    """One method's part in the race.

    Attributes
    ----------
    n_features
        The size at which all methods were compared.
    score
        The mean of `fold_scores`. A method that was dropped early has fewer of them.
    behind, error
        How far it trails the winner on the folds that it ran, and the paired standard error.
    outcome
        "won", "merged" (into the winner), "lost" or "dropped early".
    """

    method: str
    outcome: str
    n_features: int
    score: float
    behind: float
    error: float
    fold_scores: FloatArray = field(repr=False)


def conclude(course: Course, stop: str | None) -> Selection:
    """`stop` says why the run ended early, if it did."""
    candidates, race, steps = course.arena.candidates, course.race, course.walk.steps
    method, order = course.standing()
    size = candidates.size or (thriftiest(course.walk).size if steps else candidates.n_units)
    places = np.argsort(order)
    points = [
        make_point(places < step.size, candidates.unit_of, number, step.scores)
        for number, step in enumerate(steps)
    ]
    path = {point.n_features: point for point in [*points, *course.trades]}
    is_chosen = places < size
    if course.trades:
        is_chosen = units_of(course.arena, course.trades[-1])
    entries = _entries(race, method)
    reasons = np.array(
        [f"place {place + 1} by {_spoken(method)}" for place in places], dtype=object
    )
    reasons[~is_chosen] += f", and {size} " + (
        "were asked for" if candidates.size else "do about as well"
    )
    reasons[is_chosen & (places >= size)] = "traded in, which raised the model's score"
    reasons[~is_chosen & (places < size)] = "traded for a column that raised the model's score"
    attributes = {
        "method_": method,
        "race_": entries,
        "explanation_": _account(course, method, entries, size, stop),
        "path_": [path[size] for size in sorted(path)],
        "history_": [*points, *course.trades],
        "search_score_": path[size].score if size in path else math.nan,
        "scoring_": course.arena.judge.scoring.name,
        "n_rows_used_": course.arena.data.n_rows,
        "timed_out_": stop == OUT_OF_TIME,
        "_is_free": candidates.support(~candidates.required),
    }
    finishers = [of for name, of in race.orders.items() if name != MERGED and ALL_ROWS in of]
    votes = sum((np.argsort(of[ALL_ROWS]) < size for of in finishers), np.zeros(len(order), int))
    order = np.lexsort((places, ~is_chosen))
    scores = candidates.spread(1 - np.argsort(order) / len(order))
    for unit, name in _stand_ins(course.arena, order[:size], scores).items():
        reasons[unit] += f"; {name} stands in for it"
    details = {"votes": candidates.spread(votes, 0)}
    return Selection(order, size, scores, reasons, details, attributes, stop == INTERRUPTED)


def _stand_ins(arena: Arena, kept: IntArray, scores: FloatArray) -> dict[int, str]:
    """For the best of the dropped units, a kept column that is much like one of theirs."""
    data, candidates = arena.data, arena.candidates
    picks = dict.fromkeys(kept.tolist(), "")
    names = explain(data, candidates, picks, scores, PairCorrelation(data)).details["stand_in"]
    return {candidates.unit_of[column]: name for column, name in enumerate(names) if name}


def _entries(race: Race, winner: str) -> list[Entry]:
    """The winner, then the others from the nearest to the farthest behind."""
    entries = []
    for name, scores in race.scores.items():
        shared = min(len(scores), len(race.scores[winner]))
        behind, error = paired_difference(race.scores[winner][:shared], scores[:shared])
        outcome = "dropped early" if name in race.dropped else "lost"
        if name == winner:
            outcome = "won"
        elif winner == MERGED and name in race.merged:
            outcome = "merged"
        figures = float(scores.mean()), float(behind), float(error)
        entries.append(Entry(name, outcome, race.size, *figures, scores))
    return sorted(entries, key=lambda entry: (entry.outcome != "won", entry.behind))


def _spoken(method: str) -> str:
    return f"the {method}" if method in (MERGED, RELEVANCE) else method


def _account(
    course: Course,
    method: str,
    entries: list[Entry],
    size: int,
    stop: str | None,
) -> str:
    candidates, race = course.arena.candidates, course.race
    one, noun = "column", "columns"
    if candidates.has_groups:
        one, noun = "group of columns", "groups of columns"
    counted = f"{race.size} {one if race.size == 1 else noun}"
    setting = f"with {counted} on held-out rows ({course.arena.judge.scoring.name})"
    if not entries:
        parts = ["No methods were compared, so the order is that of the F test."]
    elif method == MERGED:
        names = ", ".join(map(_spoken, race.merged[:-1])) + f" and {race.merged[-1]}"
        parts = [
            f"The race could not tell {names} apart, so their rankings were merged; "
            f"that scored {entries[0].score:.4g} {setting}."
        ]
    else:
        parts = [f"The winner is {_spoken(method)}, which scored {entries[0].score:.4g} {setting}."]
    losers = [entry for entry in entries if entry.outcome in ("lost", "dropped early")]
    if ahead := [_spoken(entry.method) for entry in losers if entry.behind <= 0]:
        parts.append(f"The race could not tell it from {' or '.join(ahead)}.")
    if losers := [entry for entry in losers if entry.behind > 0]:
        gaps = ", ".join(f"{_spoken(entry.method)} by {entry.behind:.2g}" for entry in losers)
        parts.append(f"It led {gaps}.")
    if course.trades:
        parts.append(f"Trading single {noun} then gave {course.trades[-1].score:.4g}.")
    if candidates.size is None:
        parts += _on_size(course.walk, size, noun)
    if stop:
        parts.append(f"This is the best so far, as {stop}.")
    return " ".join(parts)


def _on_size(walk: Walk, size: int, noun: str) -> list[str]:
    n_units, scores = walk.candidates.n_units, {s.size: s.scores.mean() for s in walk.steps}
    if size == n_units:
        return [f"No smaller subset was shown to do as well as all {noun}."]
    top = best(walk).size
    rivals = [f"{scores[top]:.4g} with {top}"] * (top not in (size, n_units))
    rivals.append(f"{scores[n_units]:.4g} with all")
    parts = [
        f"Of the sizes tried, {size} is the smallest that does about as well as the best: "
        f"{scores[size]:.4g}, against {' and '.join(rivals)}."
    ]
    perfect = walk.validator.scoring.best_possible or 0
    if walk.blind_error is not None and perfect - scores[top] >= walk.blind_error:
        parts.append("But no size beat a model with no columns, so the choice means little.")
    return parts
