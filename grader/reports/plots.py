"""Inline SVG. Colors come from the stylesheet's classes, so a page needs no style attributes."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup, escape

from grader.marking.result import Picture
from grader.messages import Translator, message

WIDTH, HEIGHT = 380, 220
LEFT, RIGHT, TOP, BOTTOM = 54, WIDTH - 14, 12, HEIGHT - 38
PANEL = 240
COLORS = 8
MOST_BARS = 20
VISIBLE_SHARE = 0.02
"""Of an axis. A smaller difference is lost in the width of a line."""
Numbers = Sequence[float]


class Scale(NamedTuple):
    """From the values `low` to `high` onto the coordinates `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return round(self.start + share * (self.end - self.start), 1)


def ticks(values: Numbers, least_step: float = 1e-12) -> list[float]:
    """A few round numbers that enclose the values."""
    low, high = min(values), max(values)
    rough = max((high - low) / 5, abs(high) * 1e-4, least_step)
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough * (1 - 1e-9))
    first = math.floor(low / step + 1e-9)
    return [step * at for at in range(first, max(math.ceil(high / step - 1e-9), first + 1) + 1)]


def _svg(label: str, parts: Iterable[str], width: int = WIDTH, height: int = HEIGHT) -> str:
    return (
        f'<svg viewBox="0 0 {width} {height}" role="img" aria-label="{escape(label)}">{"".join(parts)}</svg>'
    )


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{escape(text)}</text>'


def _rect(kind: str, x: float, y: float, width: float, height: float) -> str:
    return f'<rect class="{kind}" x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" rx="1.5"/>'


def _dots(kind: str, places: Iterable[tuple[float, float]]) -> str:
    """One path of round line ends is a fraction of the size of a circle for each point."""
    return f'<path class="{kind}" d="{"".join(f"M{x:g} {y:g}h0" for x, y in places)}"/>'


def _key(*entries: tuple[str, str]) -> str:
    items = (f'<span><i class="{kind}"></i>{escape(text)}</span>' for kind, text in entries)
    return f'<p class="key">{"".join(items)}</p>'


def figure(shown: Picture, whose: str = "", *, translate: Translator) -> Markup:
    """The student's result and the expected one. `whose` labels the first for another reader.

    Where the two would look alike, their difference is drawn. Where they are alike, nothing is.
    """
    if not shown.theirs or len(shown.theirs) != len(shown.expected):
        return Markup()
    theirs = matched_labels(shown.theirs, shown.expected) if shown.kind == "groups" else shown.theirs
    gaps = tuple(own - other for own, other in zip(theirs, shown.expected, strict=True))
    values = (*theirs, *shown.expected, *([0] if shown.kind == "bars" else []))
    widest = max(map(abs, gaps))
    looks_alike = shown.kind != "groups" and widest < VISIBLE_SHARE * (max(values) - min(values))
    if widest <= 1e-9 * max(map(abs, values)) or (looks_alike and shown.kind == "points"):
        return Markup()
    title = translate.gettext(shown.title)
    yours, expected = whose or translate(message("Yours")), translate(message("Expected"))
    if shown.kind in ("curve", "bars"):
        draw = _bars if shown.kind == "bars" and len(shown.theirs) <= MOST_BARS else _curve
        key = _key(("theirs", yours), ("expected", expected))
        if looks_alike:
            shown = shown.model_copy(update={"theirs": gaps, "expected": (0.0,) * len(gaps)})
            why = translate(message("The two are too close to tell apart, so this shows their difference."))
            key = _key(("theirs", f"{yours} − {expected}"), ("none", why))
        body = draw(shown, title, translate) + key
    else:
        body = _clouds(shown, yours, expected, translate)
    return Markup(f'<figure class="plot"><figcaption>{escape(title)}</figcaption>{body}</figure>')


def _curve(shown: Picture, title: str, translate: Translator) -> str:
    """More values than fit as bars become dots, with a stem from each expected value to the student's."""
    xs = shown.x if len(shown.x) == len(shown.theirs) else range(1, len(shown.theirs) + 1)
    levels = ticks(shown.theirs + shown.expected)
    across, up = Scale(min(xs), max(xs), LEFT + 10, RIGHT - 6), Scale(levels[0], levels[-1], BOTTOM, TOP)
    parts = [
        f'<path class="grid" d="M{LEFT} {up(level)}H{RIGHT}"/>'
        + _text(LEFT - 6, up(level) + 4, translate.number(level), "end")
        for level in levels
    ]
    free_from = 0.0
    for x in sorted(xs) if len(xs) <= MOST_BARS else ticks(xs):
        if free_from <= across(x) <= RIGHT and x >= min(xs):
            parts.append(_text(across(x), BOTTOM + 16, translate.number(x)))
            free_from = across(x) + 8 * len(translate.number(x)) + 6
    parts.append(_text((LEFT + RIGHT) / 2, HEIGHT - 4, translate.gettext(shown.x_label)))
    parts.append(
        f'<g transform="rotate(-90)">{_text(-(TOP + BOTTOM) / 2, 11, translate.gettext(shown.y_label))}</g>'
    )
    if shown.kind == "bars":
        stems = zip(xs, shown.expected, shown.theirs, strict=True)
        parts.append(
            f'<path class="stems" d="{"".join(f"M{across(x)} {up(a)}V{up(b)}" for x, a, b in stems)}"/>'
        )
    for kind, values in (("expected", shown.expected), ("theirs", shown.theirs)):
        places = sorted((across(x), up(y)) for x, y in zip(xs, values, strict=True))
        if shown.kind == "curve":
            parts.append(f'<polyline class="{kind}" points="{" ".join(f"{x},{y}" for x, y in places)}"/>')
        parts.append(_dots(f"dots {kind}{' many' if len(xs) > MOST_BARS else ''}", places))
    return _svg(title, parts)


def _bars(shown: Picture, title: str, translate: Translator) -> str:
    count, row = len(shown.theirs), 20
    names = [translate.gettext(name) for name in shown.names]
    names += [str(at + 1) for at in range(len(names), count)]
    names = [name if len(name) <= 24 else f"{name[:23]}…" for name in names]
    left, bottom = 16 + 6.5 * max(map(len, names)), count * row + 4
    levels = ticks((0, *shown.theirs, *shown.expected))
    across = Scale(levels[0], levels[-1], left, RIGHT - 6)
    parts = [
        f'<path class="grid" d="M{across(level)} 0V{bottom}"/>'
        + _text(across(level), bottom + 14, translate.number(level))
        for level in levels
    ]
    for at, (name, *values) in enumerate(zip(names, shown.theirs, shown.expected, strict=False)):
        parts.append(_text(left - 8, at * row + 16, name, "end"))
        for kind, value, offset in zip(("theirs", "expected"), values, (4, 12), strict=True):
            start, end = sorted((across(0), across(value)))
            parts.append(_rect(kind, start, at * row + offset, max(end - start, 1), 7))
    parts.append(_text((left + RIGHT) / 2, bottom + 32, translate.gettext(shown.y_label or shown.x_label)))
    return _svg(title, parts, height=bottom + 38)


def _clouds(shown: Picture, yours: str, expected: str, translate: Translator) -> str:
    if shown.kind == "points":
        panels = [
            _cloud(flat[::2], flat[1::2], shown.x or (0,) * len(flat), label, same_scale=True)
            for flat, label in ((shown.theirs, yours), (shown.expected, expected))
        ]
        return f'<div class="panels">{"".join(panels)}</div>'
    renamed = matched_labels(shown.theirs, shown.expected)
    astray = frozenset(at for at, label in enumerate(renamed) if label != shown.expected[at])
    panels = [
        _cloud(shown.x, shown.y, renamed, yours, astray),
        _cloud(shown.x, shown.y, shown.expected, expected),
    ]
    counted = message("Points in another group than expected, in full color: {count}", count=len(astray))
    keys = [("none", translate(counted))]
    if shown.x_label and shown.y_label:
        keys.append(("none", f"→ {translate.gettext(shown.x_label)}   ↑ {translate.gettext(shown.y_label)}"))
    return f'<div class="panels">{"".join(panels)}</div>{_key(*keys)}'


def matched_labels(theirs: Numbers, expected: Numbers) -> tuple[float, ...]:
    """Their groups under the names of the expected ones that they overlap most, since naming is free."""
    names: dict[float, float] = {}
    for (own, other), _ in Counter(zip(theirs, expected, strict=True)).most_common():
        if own not in names and other not in names.values():
            names[own] = other
    for spare, own in enumerate(sorted(set(theirs) - names.keys()), 1):
        names[own] = max(expected) + spare
    return tuple(names[own] for own in theirs)


@lru_cache(maxsize=64)  # A class shares the expected picture, and that of each common mistake.
def _cloud(
    xs: Numbers,
    ys: Numbers,
    groups: Numbers,
    label: str,
    stressed: frozenset[int] = frozenset(),
    same_scale: bool = False,
) -> str:
    if not xs or not ys:
        return ""
    ranges = [(min(values), max(values)) for values in (xs, ys)]
    if same_scale:
        half = max(high - low for low, high in ranges) / 2
        ranges = [((low + high) / 2 - half, (low + high) / 2 + half) for low, high in ranges]
    across, up = Scale(*ranges[0], 12, PANEL - 12), Scale(*ranges[1], PANEL - 12, 12)
    places = [(across(x), up(y)) for x, y in zip(xs, ys, strict=False)]
    by_color = defaultdict(list)
    for at, (place, group) in enumerate(zip(places, groups, strict=False)):
        by_color[not stressed or at in stressed, int(group) % COLORS].append(place)
    parts = [_rect("frame", 0.5, 0.5, PANEL - 1, PANEL - 1)]
    for (strong, color), own in sorted(by_color.items()):
        parts.append(_dots(f"dots many c{color}{'' if strong else ' faint'}", own))
    return f"<div><p>{escape(label)}</p>{_svg(label, parts, PANEL, PANEL)}</div>"


def histogram(scores: Numbers, most: float) -> Markup:
    """Tenths of the maximum, and a bar of its own for full marks."""
    counts = Counter(min(int(round(10 * score / most, 9)), 10) if most else 0 for score in scores)
    height, width = 250, (WIDTH - 16) / 11
    up = Scale(0, max(counts.values(), default=1), height - 40, 18)
    parts = []
    for at in range(11):
        x, top = 8 + at * width, up(counts[at])
        if counts[at]:
            parts.append(_rect("full" if at == 10 else "bin", x + 1.5, top, width - 3, up(0) - top))
            parts.append(f'<g class="count">{_text(x + width / 2, top - 5, str(counts[at]))}</g>')
        edge = _text(x, up(0) + 16, f"{round(most * at / 10, 2):g}") if at % 2 == 0 else ""
        parts.append(_text(x + width / 2, up(0) + 16, "full") if at == 10 else edge)
    parts.append(f'<path class="grid" d="M8 {up(0)}H{WIDTH - 8}"/>')
    parts.append(_text(WIDTH / 2, height - 4, f"score out of {round(most, 2):g}"))
    label = "Students in each tenth of the points, and with full marks: " + ", ".join(
        str(counts[at]) for at in range(11)
    )
    return Markup(_svg(label, parts, height=height))
