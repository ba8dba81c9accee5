"""What each plot draws, read back from its axes."""

import io

import numpy as np
import pytest
from matplotlib import font_manager, pyplot
from matplotlib.figure import Figure
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import featsift
from featsift import plot
from featsift.report.fonts import fonts_for
from featsift.report.style import name_rows
from tests.contract.members import LINEAR, SHORT_SEARCH, TREES
from tests.report.support import FOREIGN, LONG, MARKUP, assessment_of, table_with
from tests.support import NAMES, basic, basic_labels


@pytest.fixture
def ax():
    return Figure(layout="constrained").subplots()


@pytest.fixture(scope="module")
def nsga2():
    return featsift.NSGA2Selector(LINEAR, **SHORT_SEARCH).fit(*basic())


@pytest.fixture(scope="module")
def recursive():
    settings = {"n_features_to_select": 2, "cv": 3, "scoring": "neg_log_loss"}
    return featsift.RecursiveElimination(TREES, **settings).fit(*basic())


def line(ax, label):
    (found,) = [line for line in ax.lines if line.get_label() == label]
    return np.transpose(found.get_xydata())


def row_names(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def bars(ax, label=None):
    names = row_names(ax)
    return {
        names[round(bar.get_center()[1])]: bar.get_width()
        for group in ax.containers
        if hasattr(group, "patches") and label in (None, group.get_label())
        for bar in group
    }


def test_the_held_out_curve_shows_a_loss_with_its_own_sign(ax):
    assert plot.score_curve(assessment_of(NAMES), ax=ax) is ax
    np.testing.assert_allclose(
        line(ax, "Held out"), [[1, 2, 4, 7], [0.5, 0.4, 0.35, 0.3 + 0.2 / 7]]
    )
    assert line(ax, "Selection").ravel().tolist() == [3, 0.31]
    assert set(line(ax, "All columns")[1]) == {0.33}
    band = ax.collections[0].get_paths()[0].vertices
    assert sorted(set(band[band[:, 0] == 1, 1])) == pytest.approx([0.48, 0.52])
    assert ax.get_ylabel() == "Log loss, held out"


def test_a_searchs_curve_is_its_path_and_says_that_it_is_optimistic(ax, recursive):
    plot.score_curve(recursive, ax=ax)
    path = [[point.n_features, -point.score] for point in recursive.path_]
    np.testing.assert_allclose(line(ax, "Search's own (optimistic)").T, path)
    np.testing.assert_allclose(line(ax, "Chosen").ravel(), [2, -recursive.search_score_])
    assert ax.get_ylabel() == "Log loss, optimistic"
    assert plot.score_curve(assessment_of(NAMES), ax=ax).get_ylabel() == "Log loss"
    other = assessment_of(NAMES, scoring="roc_auc")
    assert plot.score_curve(other, ax=ax).get_ylabel() == "Log loss and ROC AUC"


def test_the_pareto_front_is_what_no_scored_subset_dominates(ax, nsga2):
    plot.pareto_front(nsga2, ax=ax)
    seen = {(point.n_features, -point.score) for point in nsga2.history_}
    front = [a for a in seen if not any(b != a and b[0] <= a[0] and b[1] <= a[1] for b in seen)]
    np.testing.assert_allclose(line(ax, "Pareto front").T, sorted(front))
    assert line(ax, "Subsets").shape[1] == len(nsga2.history_)


def test_convergence_is_the_running_best(ax, nsga2):
    plot.convergence(nsga2, ax=ax)
    losses = [-point.score for point in nsga2.history_]
    counts, drawn = line(ax, "Best so far")
    at_each = drawn[np.searchsorted(counts, range(len(losses)), side="right") - 1]
    np.testing.assert_allclose(at_each, [min(losses[: end + 1]) for end in range(len(losses))])
    assert ax.get_ylim()[0] < min(losses) < losses[0] < ax.get_ylim()[1]


def test_importances_have_their_spread(ax, recursive):
    plot.importances(recursive, top=4, ax=ax)
    best = np.argsort(recursive.ranking_)[:4]
    assert row_names(ax) == [NAMES[column] for column in best]
    assert ax.yaxis_inverted()
    assert bars(ax, "Kept") == {"x2": recursive.scores_[2], "x4": recursive.scores_[4]}
    assert len(bars(ax, "Dropped")) == 2
    whiskers = np.array(ax.collections[0].get_segments())[:, :, 0]
    np.testing.assert_allclose(np.diff(whiskers).ravel(), 2 * recursive.scores_std_[best])


def test_a_leaks_score_does_not_flatten_the_other_bars(ax):
    X, y = basic()
    X[:, 0] = y
    selector = featsift.UnivariateSelector().fit(X, y)
    plot.importances(selector, ax=ax)
    assert bars(ax)["x2"] == selector.scores_[2] > ax.get_xlim()[1] / 2
    assert float(ax.texts[0].get_text().split()[0]) == pytest.approx(selector.scores_[0], rel=0.01)


def test_boruta_shows_both_sides_of_the_shadows(ax):
    X, y = table_with(list("abcdef"), 12, n_rows=400)
    selector = featsift.Boruta(TREES).fit(X, y)
    plot.boruta(selector, top=4, ax=ax)
    columns = [X.columns.get_loc(name) for name in row_names(ax)]
    assert selector.confirmed_[columns].tolist() == [True, True, True, False]
    medians = np.nanmedian(selector.importance_history_[:, columns[:3]], axis=0)
    np.testing.assert_allclose(line(ax, "Confirmed"), [medians, [0, 1, 2]])
    assert line(ax, "Shadows")[0, 0] == pytest.approx(np.median(selector.shadow_history_))


def test_frequencies_of_an_assessment(ax):
    plot.frequencies(assessment_of(NAMES), top=3, ax=ax)
    assert list(bars(ax).items()) == [("x3", 1), ("x2", 2 / 3), ("x6", 2 / 3)]


def test_frequencies_of_a_recursive_selectors_folds(ax, recursive):
    plot.frequencies(recursive, ax=ax)
    assert bars(ax) == dict(zip(NAMES, recursive.fold_supports_.sum(axis=0) / 3, strict=True))


def test_frequencies_of_stability_selection(ax):
    selector = featsift.StabilitySelector(
        featsift.MRMR(n_features_to_select=3), n_resamples=10, n_jobs=1
    ).fit(*basic())
    plot.frequencies(selector, ax=ax)
    assert bars(ax) == dict(zip(NAMES, selector.frequencies_, strict=True))
    cut = line(ax, "Threshold")[0, 0]
    assert max(bars(ax, "Dropped").values()) <= cut <= min(bars(ax, "Kept").values())


def test_redundancy_is_the_correlation_of_the_kept(ax):
    X, y = table_with(list("abcd"), 6)
    selector = featsift.MRMR(n_features_to_select=3).fit(X, y)
    plot.redundancy(selector, X, ax=ax)
    kept = X.columns[selector.selected_]
    assert row_names(ax) == [f"{name} ({row + 1})" for row, name in enumerate(kept)]
    expected = X[kept].corr().abs().to_numpy()[np.tril_indices(3, -1)]
    np.testing.assert_allclose(ax.collections[0].get_array().compressed(), expected, atol=1e-5)
    assert [text.get_text() for text in ax.texts] == [f"{value:.2f}" for value in expected]


def test_stages_show_size_confidence_and_drift(ax):
    selector = featsift.PGGFE(n_features_to_select=2).fit(*basic_labels())
    plot.stages(selector, ax=ax)
    expected = [[s.n_features, np.nanmedian(s.confidence), s.drift] for s in selector.history_]
    sizes, confidence, drift = np.transpose(expected)
    np.testing.assert_allclose(line(ax, "Confidence"), [sizes, confidence])
    np.testing.assert_allclose(line(ax.figure.axes[1], "Drift"), [sizes[1:], drift[1:]])
    assert ax.xaxis_inverted()


def test_the_race_shows_each_methods_gap(ax):
    selector = featsift.AutoSelector(n_features_to_select=2).fit(*basic())
    plot.race(selector, ax=ax)
    names = row_names(ax)
    drawn = {names[int(row)]: gap for dots in ax.lines for gap, row in dots.get_xydata()}
    assert drawn == {entry.method: entry.behind for entry in selector.race_}
    assert line(ax, "Won").ravel().tolist() == [0, 0]


def test_without_axes_a_plot_makes_a_pyplot_figure(recursive):
    with pyplot.rc_context({"backend": "agg"}):
        ax = plot.importances(recursive)
        assert ax.figure is pyplot.gcf()
        pyplot.close(ax.figure)


def test_awkward_names_are_drawn_as_text_with_no_missing_glyph(ax):
    """A missing glyph, or a layout that collapses, is a warning and so an error."""
    X, y = table_with([*MARKUP, *FOREIGN, *LONG, "two\nlines"])
    selector = featsift.UnivariateSelector(n_features_to_select=1.0).fit(X, y)
    plot.importances(selector, ax=ax).figure.savefig(io.BytesIO(), format="png")
    assert {r"$\frac$ in US$", "Температура", r"two\nlines", "_private"} < set(row_names(ax))
    assert ax.get_position().width > 0.55
    plot.redundancy(selector, X, ax=Figure().subplots()).figure.savefig(io.BytesIO(), format="png")


def test_a_name_that_no_font_can_write_gives_way_to_its_index(ax):
    X, y = table_with(["age", "\U0010fffd"])
    plot.importances(featsift.UnivariateSelector().fit(X, y), ax=ax)
    assert set(row_names(ax)) == {"age", "column 1"}


def test_another_font_supplies_what_the_current_one_lacks():
    letter = "\N{MATHEMATICAL BOLD FRAKTUR CAPITAL A}"  # Matplotlib's STIX has it; DejaVu does not.
    (family,), missing = fonts_for(f"a{letter}")
    assert not missing
    assert ord(letter) in font_manager.get_font(font_manager.findfont(family)).get_charmap()


@pytest.mark.parametrize("filler", ["x", "W", "年"])
def test_long_names_stay_apart_wherever_they_differ(filler, ax):
    names = ["!" + filler * 60, filler * 60 + "!"]
    names += [f"{filler * 30}{a}{filler * 30}{b}{filler * 30}" for a in "ab" for b in "cd"]
    name_rows(ax, names, range(len(names)))
    assert len(set(row_names(ax))) == len(names)
    assert max(map(len, row_names(ax))) < 30


@pytest.mark.parametrize(
    "name",
    ["score_curve", "pareto_front", "convergence", "boruta", "frequencies", "stages", "race"],
)
def test_a_selector_without_that_result_is_refused_by_name(name, ax):
    with pytest.raises(TypeError, match=rf"plot\.{name} takes .*MRMR has no"):
        getattr(plot, name)(featsift.MRMR().fit(*basic()), ax=ax)


def test_other_bad_input_is_refused(ax, recursive):
    with pytest.raises(NotFittedError):
        plot.importances(featsift.MRMR(), ax=ax)
    with pytest.raises(TypeError, match="Pass its selection step"):
        plot.importances(make_pipeline(recursive, LogisticRegression()), ax=ax)
    with pytest.raises(ValueError, match="top"):
        plot.importances(recursive, top=0, ax=ax)
    with pytest.raises(ValueError, match="two kept columns"):
        plot.redundancy(recursive, basic()[0], top=1, ax=ax)
