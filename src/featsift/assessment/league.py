"""The tables that `compare` returns."""

import math
from typing import Any, NamedTuple

import numpy as np

from featsift.arrays import FloatArray
from featsift.assessment.held_out import HeldOut, Scores
from featsift.assessment.ranks import holm, standings
from featsift.models.intervals import p_value_of
from featsift.selectors.picks import Pick, stability


class Entry(NamedTuple):
    """One selector on one data set."""

    picks: list[Pick]
    scores: Scores

    @property
    def facts(self) -> tuple[float, float, float]:
        """Its mean size, its stability, and its median time, which a first slow run cannot move."""
        supports = np.array([pick.support for pick in self.picks])
        steadiness, seconds = stability(supports), np.median([pick.seconds for pick in self.picks])
        return supports.sum(axis=1).mean(), math.nan if steadiness is None else steadiness, seconds


class Round(NamedTuple):
    """All selectors on one data set."""

    name: str
    held_out: HeldOut
    entries: list[Entry]


def fold_table(names: list[str], rounds: list[Round]) -> dict[str, Any]:
    """A row per data set, selector and fold; the folds of repeats are numbered on."""
    header = ("data_set", "selector", "fold", "scoring", "score", "n_features", "seconds")
    rows = [
        (title, name, fold, held_out.scoring.name, score, int(pick.support.sum()), pick.seconds)
        for title, held_out, entries in rounds
        for name, (picks, scores) in zip(names, entries, strict=True)
        for fold, (pick, score) in enumerate(zip(picks, scores.by_fold.tolist(), strict=True))
    ]
    return dict(zip(header, map(list, zip(*rows, strict=True)), strict=True))


def league_table(names: list[str], rounds: list[Round], reference: int | None) -> dict[str, Any]:
    """A row per selector, best first. It is ranked on each data set, or on each fold of one."""
    means = np.array([[entry.scores.by_fold.mean() for entry in each.entries] for each in rounds])
    samples = np.array([entry.scores.samples for entry in rounds[0].entries])
    ranked = standings(means if len(rounds) > 1 else samples.T, reference)
    facts = np.array([[entry.facts for entry in each.entries] for each in rounds])
    sizes, stabilities, seconds = np.ma.masked_invalid(facts).mean(axis=0).filled(np.nan).T
    columns: dict[str, Any] = {"selector": np.array(names), "mean_rank": ranked.mean_ranks}
    if len(rounds) > 1:
        columns |= {f"score_{each.name}": row for each, row in zip(rounds, means, strict=True)}
        p_values = ranked.p_holm
    else:
        leads, p_values = _leads(rounds[0], ranked.reference)
        columns |= {"score": means[0], "lead": leads[0], "low": leads[1], "high": leads[2]}
        p_values = holm(p_values, ranked.n_tests)
    columns |= {"n_features": sizes, "stability": stabilities, "seconds": seconds}
    columns |= {"wins": ranked.wins, "losses": ranked.losses}
    columns |= {"p_wilcoxon": ranked.p_values, "p_value": p_values}
    if len(rounds) == 1:
        columns["scoring"] = np.full(len(names), rounds[0].held_out.scoring.name)
    order = np.argsort(ranked.mean_ranks, kind="stable")
    return {name: values[order].tolist() for name, values in columns.items()}


def _leads(only: Round, reference: int) -> tuple[FloatArray, FloatArray]:
    """Folds overlap, so Wilcoxon's test on them finds too much; the corrected t-test does not."""
    base = only.entries[reference].scores
    leads = [only.held_out.lead(entry.scores, base) for entry in only.entries]
    p_values = [p_value_of(lead.mean, lead.high - lead.mean, len(base.samples)) for lead in leads]
    return np.array(leads).T, np.array(p_values)
