"""From intervals to one sentence."""

from featsift.assessment.result import Interval, Outcome


def conclude(
    has_signal: bool,
    lead: Interval,
    tolerance: float,
    sizes: list[int],
    n_columns: int,
    metric: str,
) -> tuple[Outcome, str]:
    """The outcome and its sentence, from the selection's `lead` over all columns.

    `sizes` are the numbers of columns that the folds selected.
    """
    about = "about " * (min(sizes) < max(sizes))
    kept = f"{about}{round(sum(sizes) / len(sizes))} of the {n_columns} columns"
    if not has_signal:
        return "no_signal", (
            "No better than chance: on held-out rows, neither the selected columns nor all of "
            "them show a link with the target."
        )
    if min(sizes) == n_columns:
        return "keep_all", "Keep everything: the selector dropped no column in any fold."
    if lead.low > 0:
        return "better", (
            f"Keeping {kept} is better than keeping all: it gains {lead.mean:.3g} in {metric} "
            f"(95% interval {lead.low:.3g} to {lead.high:.3g})."
        )
    if lead.low >= -tolerance:
        return "no_loss", (
            f"Keeping {kept} does about as well as keeping all: it costs at most "
            f"{abs(lead.low):.3g} in {metric} (95% interval)."
        )
    if lead.high < 0:
        return "keep_all", (
            f"Keep everything, or select more: keeping {kept} costs {-lead.mean:.3g} in {metric} "
            f"(95% interval {-lead.high:.3g} to {-lead.low:.3g})."
        )
    return "inconclusive", (
        f"The columns carry signal, but these rows cannot settle whether keeping {kept} is safe: "
        f"it may cost {-lead.low:.3g} or gain {lead.high:.3g} in {metric} (95% interval)."
    )
