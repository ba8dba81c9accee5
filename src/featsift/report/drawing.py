"""A plot as SVG for the page. Its text stays text, so the reader's browser finds the fonts."""

import io
import re
import threading
import warnings
from collections.abc import Callable

from markupsafe import Markup
from matplotlib import rc_context, rcParamsDefault
from matplotlib.backends.backend_svg import FigureCanvasSVG

from featsift.report.style import DROPPED, INK, BrowserFigure

#: Small, so that a phone shows a plot at about its own size.
WIDTH, HEIGHT = 4.7, 3.1
_LOOK = {
    "font.size": 9,
    "svg.fonttype": "none",
    "axes.edgecolor": DROPPED,
    "lines.linewidth": 1.5,
    **dict.fromkeys(["xtick.color", "ytick.color"], DROPPED),
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], INK),
}
#: Settings that have nothing to do with looks, or that Matplotlib does not restore.
_NOT_A_STYLE = ("backend", "interactive")
#: Matplotlib's settings and the warning filters belong to the whole process.
_ONE_AT_A_TIME = threading.Lock()


def draw(plot: Callable[..., object], key: str, height: float = HEIGHT) -> Markup:
    """What `plot(ax=...)` draws, whatever the user's style. `key` keeps its ids apart."""
    defaults = {name: value for name, value in rcParamsDefault.items() if name not in _NOT_A_STYLE}
    text = io.StringIO()
    with (
        _ONE_AT_A_TIME,
        rc_context(defaults | _LOOK | {"svg.hashsalt": key}),  # type: ignore[arg-type]
        warnings.catch_warnings(),
    ):
        # Matplotlib only measures the names; it draws none of their glyphs.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = BrowserFigure((WIDTH, height), dpi=72, frameon=False)
        plot(ax=figure.subplots())
        canvas = FigureCanvasSVG(figure)
        figure.tight_layout(pad=0.3)
        canvas.print_svg(text)  # `savefig` would lay the figure out once more.
    return _inline(text.getvalue(), height)


def _inline(document: str, height: float) -> Markup:
    """Without the file's header and the ids that every plot repeats. Names hold no bare `<`."""
    body = document[document.index("</metadata>") + len("</metadata>") :]
    body = re.sub(r'<g id="[^"]*"', "<g", re.sub(r">\s*\n\s*<", "><", body))
    return Markup(f'<svg viewBox="0 0 {72 * WIDTH:g} {72 * height:g}">{body.strip()}')
