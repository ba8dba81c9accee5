"""What the page says, read from its HTML."""

import html
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.base import clone
from sklearn.feature_selection import f_classif
from sklearn.model_selection import KFold

import featsift
from featsift.assessment.result import Interval
from featsift.measures.kept import redundancy_among_kept
from featsift.report.code import code_for
from featsift.report.page import render_report
from featsift.report.scores import number_text
from tests.contract.members import LINEAR, MEMBERS, TREES, every
from tests.report.support import assessment_of, table_with
from tests.support import NAMES, basic

OWN_PLOTS = {
    "AutoSelector": "race",
    "Boruta": "boruta",
    "GeneticSelector": "convergence",
    "MRMR": "importances",
    "NSGA2Selector": "pareto",
    "PGGFE": "stages",
    "SequentialSelector": "path",
    "StabilitySelector": "frequencies",
    "TunedSelector": "path",
}


@pytest.fixture(scope="module")
def selector():
    return featsift.MRMR(n_features_to_select=2).fit(*basic())


def text_of(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def part(page, tag, name):
    return text_of(re.search(f'<{tag} id="{name}".*?</{tag}>', page, re.DOTALL)[0])


def table_rows(page):
    rows = re.findall('<tr class="(?:in|out).*', page)
    return [[text_of(cell) for cell in re.split("<td[^>]*>", row)[1:]] for row in rows]


def plots_of(page):
    return re.findall('<figure id="(.*?)"', page)


@every
def test_every_selector_has_a_page_that_agrees_with_its_summary(make):
    selector = make().fit(*basic())
    page = render_report(selector)
    summary = selector.summary().sort("rank").select("rank", "name", "kept", "reason")
    assert [(*row[:3], row[-1]) for row in table_rows(page)] == [
        (str(rank), name, "kept" if kept else "dropped", reason)
        for rank, name, kept, reason in summary.rows()
    ]
    assert f"Not assessed {len(selector.selected_)} of 7 columns" in part(
        page, "section", "verdict"
    )
    assert OWN_PLOTS.get(type(selector).__name__, plots_of(page)[0]) in plots_of(page)


def test_a_real_assessment_fills_the_page_in_order(tmp_path):
    X, y = basic()
    selector = featsift.SequentialSelector(LINEAR, n_features_to_select=2, cv=2).fit(X, y)
    assessment = featsift.assess(selector, X, y, cv=3, scoring="neg_log_loss")
    featsift.save_report(selector, tmp_path / "report.html", X, y, assessment=assessment)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert assessment.verdict.replace("neg_log_loss", "log loss") in part(
        page, "section", "verdict"
    )
    assert re.findall('<section id="(.*?)"', page) == [
        "verdict",
        "cost",
        "columns",
        "method",
        "repeat",
    ]
    assert plots_of(page) == ["curve", "path", "importances", "redundancy"]
    assert "The audit flagged none" in page
    assert not re.search(r'https?:|src=|href="(?!#|data:)|url\((?!#)', page)
    ids = re.findall(r' id="(.*?)"', page)
    assert len(ids) == len(set(ids))


def test_each_figure_of_the_assessment_stands_in_its_place(selector):
    page = render_report(selector, assessment=assessment_of(NAMES)).replace("\N{MINUS SIGN}", "-")
    assert part(page, "table", "baselines").endswith(
        "Selected columns 0.3100 "
        "All 7 columns 0.3300 +0.0200 -0.0100 to +0.0500 "
        "As many at random 0.5200 ahead +0.2100 +0.1500 to +0.2700 "
        "No columns 0.6900 ahead +0.3800 +0.3500 to +0.4100"
    )
    top = part(page, "section", "verdict")
    for words in ("kept 2 to 4 columns", "selection 0.3100", "columns 0.3300", "Stability 0.77"):
        assert words in top
    assert {row[1]: row[4] for row in table_rows(page)}["x2"] == "67%"


@pytest.mark.parametrize(
    ("outcome", "lead", "opening"),
    [
        ("better", (2, 1, 3), "Better than all columns Keep 2 of 7 columns"),
        ("no_loss", (0, -1, 1), "No loss Keep 2 of 7 columns"),
        ("inconclusive", (0, -1, 1), "Inconclusive 2 of 7 columns selected"),
        ("keep_all", (-2, -3, -1), "Dropping columns has a cost Keep more than 2 of 7 columns"),
        ("keep_all", (0, 0, 0), "Nothing was dropped in any fold 2 of 7 columns selected"),
        ("no_signal", (0, -1, 1), "No better than chance No signal found"),
    ],
)
def test_the_headline_follows_the_outcome(selector, outcome, lead, opening):
    assessment = assessment_of(NAMES, outcome=outcome, versus_all=Interval(*lead), stability=None)
    page = render_report(selector, assessment=assessment)
    assert part(page, "section", "verdict").startswith(opening)


def test_a_model_that_learned_nothing_earns_no_recommendation(selector):
    page = render_report(selector, assessment=assessment_of(NAMES, score=-0.7))
    assert part(page, "section", "verdict").startswith("No better than a constant 2 of 7")


@pytest.mark.parametrize("frame", [lambda X: X, pl.from_pandas], ids=["pandas", "polars"])
def test_a_kept_leak_overrules_a_good_outcome(frame):
    X, y = table_with(["age", "income"], 4)
    X = frame(X.assign(refund=y * 3.0, country="NL"))
    selector = featsift.UnivariateSelector(n_features_to_select=2).fit(X, y)
    page = render_report(
        selector, assessment=assessment_of(X.columns), findings=featsift.audit(X, y), notes=["Hi."]
    )
    assert part(page, "section", "verdict").startswith("Check before use")
    assert re.match("Suspected leak: refund On its own .* It was kept", part(page, "ul", "alerts"))
    assert part(page, "ul", "notes").startswith("Hi. The audit flagged 1 constant column;")


def test_columns_that_the_selector_never_saw_are_listed_as_left_out():
    X, y = table_with(["age", "income"])
    leaks = {f"leak_{number}": y * 2.0 for number in range(7)}
    page = render_report(
        featsift.MRMR().fit(X, y),
        assessment=assessment_of(X.columns),
        findings=featsift.audit(X.assign(**leaks), y),
        left_out={"customer": "it groups the rows"},
    )
    assert part(page, "section", "verdict").startswith("No loss")
    alerts = part(page, "ul", "alerts")
    assert alerts.count("It was left out") == 5
    assert "2 more suspected leaks" in alerts
    rows = {row[1]: row for row in table_rows(page) if row[2] == "left out"}
    assert set(rows) == {*leaks, "customer"}
    assert rows["customer"][-1] == "it groups the rows"


def test_a_run_that_ended_early_says_so():
    selector = featsift.GeneticSelector(LINEAR, cv=2, time_budget=1e-9).fit(*basic())
    assert "The time budget ran out" in part(render_report(selector), "ul", "alerts")
    selector.interrupted_ = True
    assert "The run was interrupted" in part(render_report(selector), "ul", "alerts")


@pytest.mark.parametrize(
    ("selector", "columns", "headline"),
    [
        (featsift.Boruta(TREES), [0, 1, 3], "0 of 3 columns"),
        (featsift.AutoSelector(), [2], "1 of 1 column"),
        (featsift.PGGFE(n_features_to_select=2), [2, 4], "2 of 2 columns"),
        (featsift.NSGA2Selector(LINEAR, cv=2, n_features_to_select=2), [2, 4], "2 of 2 columns"),
    ],
    ids=["nothing kept", "one column", "no stage", "no search"],
)
def test_degenerate_selections_have_a_page(selector, columns, headline):
    X, y = basic()
    selector = clone(selector).fit(X[:, columns], y)
    page = render_report(selector, redundancy=redundancy_among_kept(selector, X[:, columns]))
    assert f"{headline} selected" in part(page, "section", "verdict")


def test_the_page_ignores_the_users_style_and_leaves_it_alone(selector):
    plain = render_report(selector)
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "axes.facecolor": "black"}):
        before = dict.copy(matplotlib.rcParams)
        with ThreadPoolExecutor(3) as threads:
            assert list(threads.map(render_report, [selector] * 3)) == [plain] * 3
        assert dict.copy(matplotlib.rcParams) == before


def test_the_page_picks_no_backend():
    script = (
        "import sys, numpy, featsift, featsift.report.page as page;"
        "X = numpy.random.default_rng(0).normal(size=(30, 3));"
        "page.render_report(featsift.UnivariateSelector().fit(X, X[:, 0]));"
        "sys.exit('matplotlib.pyplot' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_bad_input_is_refused_and_nothing_is_written(selector, tmp_path):
    path = tmp_path / "report.html"
    with pytest.raises(ValueError, match="other columns"):
        featsift.save_report(selector, path, assessment=assessment_of(list("abcdefg")))
    with pytest.raises(TypeError, match="what assess returns"):
        featsift.save_report(selector, path, assessment={})
    with pytest.raises(ValueError, match="y without X"):
        featsift.save_report(selector, path, y=basic()[1])
    with pytest.raises(TypeError, match="fitted featsift selector, not str"):
        featsift.save_report("report.html", selector)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "selector",
    [
        *MEMBERS,
        featsift.UnivariateSelector(relevance=f_classif, keep=[f"it's {n}" for n in range(99)]),
        featsift.SequentialSelector(cv=KFold(3, shuffle=True, random_state=1), keep=("a",)),
    ],
    ids=lambda selector: type(selector).__name__,
)
def test_the_default_code_builds_the_same_selector(selector):
    exec(code_for(selector).removesuffix("selector.fit(X, y)"), scope := {})
    assert type(scope["selector"]) is type(selector)
    assert repr(scope["selector"].get_params()) == repr(selector.get_params())


def test_the_default_code_spells_out_arrays_and_distributions():
    space = {"learning_rate": stats.loguniform(0.01, b=0.3), "num_leaves": np.arange(2, 2000)}
    code = code_for(featsift.TunedSelector(featsift.Boruta(), space))
    exec(code.removesuffix("selector.fit(X, y)"), scope := {})
    assert scope["selector"].param_space["learning_rate"].support() == (0.01, 0.3)
    assert scope["selector"].param_space["num_leaves"] == list(range(2, 2000))


def test_numbers_read_well_at_every_magnitude():
    values = [0, -0.0, 0.123456, 12.3456, 1234567.8, 3e-7, 2e15, np.inf, np.nan]
    expected = ["0.0000", "0.0000", "0.1235", "12.35", "1,234,568", "3.00e-07", "2.00e+15", "∞", ""]
    assert [number_text(value).replace("\N{MINUS SIGN}", "-") for value in values] == expected
