"""The page in headless Chromium, with 6,000 columns and awkward names."""

import json
import shutil

import pytest
from playwright.sync_api import sync_playwright

import featsift
from tests.report.support import FOREIGN, LONG, MARKUP, assessment_of, table_with

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")

NAMES = [*MARKUP, *FOREIGN[:5], *LONG]
CODE = "X = read('</code><i>a.csv')\nif X:\n\tprint(\"a & b\")"
#: The texts that stick out of their section or their plot, and neighbouring ticks that overlap.
MISPLACED = """() => {
  const box = (node) => node.getBoundingClientRect(), found = [];
  for (const node of document.querySelectorAll("section :is(text, td, th, li, h2, pre, button)")) {
    const own = box(node), room = box(node.closest("svg") ?? node.closest("section"));
    if (own.width && (own.left < room.left - 8 || own.right > room.right + 8)) found.push(node);
  }
  for (const plot of document.querySelectorAll("svg")) {
    const texts = [...plot.querySelectorAll("text")];
    found.push(...texts.filter((a, i) => texts.slice(i + 1).some((b) =>
      Math.min(box(a).right, box(b).right) - Math.max(box(a).left, box(b).left) > 1 &&
      Math.abs(box(a).top - box(b).top) < 6)));
  }
  return found.map((node) => node.textContent);
}"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    X, y = table_with(NAMES, 6000)
    X["sensor_5999"] = 1
    selector = featsift.UnivariateSelector(n_features_to_select=40).fit(X, y)
    path = tmp_path_factory.mktemp("report") / "report.html"
    words = {"title": MARKUP[0], "notes": MARKUP, "code": CODE}
    featsift.save_report(selector, path, X, y, assessment=assessment_of(X.columns), **words)
    return path.as_uri(), X.columns[selector.selected_].tolist()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])
        yield browser
        browser.close()


@pytest.fixture
def visit(browser, report):
    """Opens the page; afterwards checks that it fetched nothing and logged no error."""
    events, pages = [], []

    def visit(width=1200, **options):
        pages.append(page := browser.new_page(viewport={"width": width, "height": 800}, **options))
        page.set_default_timeout(300_000)
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", events.append)
        page.goto(report[0])
        return page

    yield visit
    for page in pages:
        page.close()
    assert events == [report[0]]


def shown(page, cell=2):
    return page.locator(f"#columns tbody tr:not([hidden]) td:nth-child({cell})").all_text_contents()


def test_users_text_stays_text(visit, report):
    page = visit(permissions=["clipboard-read", "clipboard-write"])
    assert page.title() == f"{MARKUP[0]} · featsift"
    assert page.locator("script").count() == 1
    assert shown(page) == report[1][:20]
    assert set(NAMES) < set(shown(page))
    assert page.locator("#notes li").all_text_contents()[:-1] == MARKUP
    assert page.text_content("pre").strip() == CODE.expandtabs(4)
    drawn = page.locator("#importances text").all_text_contents()
    assert {*MARKUP[1:], *FOREIGN[:5]} < set(drawn)
    copied = []
    for button in page.locator("[data-copy]").all():
        button.click()
        copied.append(page.evaluate("navigator.clipboard.readText()"))
    assert (json.loads(copied[0]), copied[1]) == (report[1], CODE)


@pytest.mark.parametrize("width", [340, 1200])
def test_nothing_overflows_or_overlaps(visit, width):
    page = visit(width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate(MISPLACED) == []
    headline = page.locator("#verdict h2").bounding_box()
    assert headline["y"] + headline["height"] < 300


def test_the_table_pages_filters_searches_and_sorts(visit, report):
    page = visit()
    assert page.text_content("#count") == "Showing 20 of 6,000"
    page.click("[data-only=in]")
    page.click("#more")
    assert shown(page) == report[1]
    assert page.is_hidden("#more")
    page.click("[data-only=flagged]")
    assert shown(page) == ["sensor_5999"]
    page.click("[data-only='']")
    page.fill("input", "ТЕМП")
    assert shown(page) == ["Температура"]
    page.fill("input", "no such (name")
    assert page.text_content("#count") == "No column matches"
    page.fill("input", "sensor_99")
    page.click("#columns th >> text=Column")
    assert shown(page) == ["sensor_99", *(f"sensor_{number}" for number in range(990, 1000))]
    page.fill("input", "")
    page.click("#columns th >> text=Score")
    scores = list(map(float, shown(page, 4)))
    assert scores == sorted(scores, reverse=True)
    assert scores[0] > 100 > scores[-1]
    page.click("#columns th >> text=Score")
    assert shown(page)[0] == "sensor_5999"


def test_without_scripts_the_table_is_whole(visit):
    page = visit(java_script_enabled=False)
    assert page.locator("#columns tbody tr").count() == 6000
    assert page.locator("#columns tbody tr").last.is_visible()
    assert page.is_hidden("input")
