"""Laying out one pair's paths as a graph, from the drug on the left to the disease on the right."""

import textwrap
from collections.abc import Sequence
from math import copysign
from typing import NamedTuple

from consilience.answers import Node, Path, PathKind

WIDTH, BOX_WIDTH, BOX_HEIGHT, ROW_HEIGHT = 1040, 112, 44, 58
FAN_WIDTH = 44
LINE_CHARACTERS, LINES = 18, 3

type Point = tuple[float, float]


class Box(NamedTuple):
    node: Node
    x: float
    y: float
    lines: list[str]


class Arrow(NamedTuple):
    curve: str
    """SVG path data, from the edge's subject to its object."""
    x: float
    y: float
    """Where its label stands."""
    verbs: str
    similarity: bool
    """Whether only similarity paths take it."""


class Diagram(NamedTuple):
    width: float
    height: float
    boxes: list[Box]
    arrows: list[Arrow]


def lay_out(paths: Sequence[Path]) -> Diagram:
    """Each path has a row of its own. A node that paths share stands once, in the row of the first."""
    columns = max(len(path.nodes) for path in paths)
    spots: dict[Node, tuple[float, int]] = {}
    rows = 0
    for path in paths:
        between = list(enumerate(path.nodes[1:-1], start=1))
        for place, node in (new := [own for own in between if own[1] not in spots]):
            # Counted from both ends, so that a short path's nodes stand under a long one's.
            spots[node] = (
                1 + (place - 1) * (columns - 3) / max(len(between) - 1, 1) if len(between) > 1 else (columns - 1) / 2,
                rows,
            )
        rows += bool(new)
    step = (WIDTH - BOX_WIDTH - 4 - 2 * FAN_WIDTH) / (columns - 1)
    left = 2 + BOX_WIDTH / 2 + FAN_WIDTH
    centres: dict[Node, Point] = {
        node: (round(left + column * step), (row + 0.5) * ROW_HEIGHT) for node, (column, row) in spots.items()
    }
    middle = rows * ROW_HEIGHT / 2
    centres |= {paths[0].nodes[0]: (2 + BOX_WIDTH / 2, middle), paths[0].nodes[-1]: (WIDTH - 2 - BOX_WIDTH / 2, middle)}

    stated: dict[tuple[Node, Node], dict[str, bool]] = {}
    for path in paths:
        for near, edge, far in zip(path.nodes, path.edges, path.nodes[1:], strict=False):
            verbs = stated.setdefault((far, near) if edge.reversed else (near, far), {})
            verbs[edge.verb] = verbs.get(edge.verb, True) and path.kind is PathKind.SIMILARITY
    ends = paths[0].nodes[0], paths[0].nodes[-1]
    arrows = [
        _arrow(centres[a], centres[b], (a in ends, b in ends), ", ".join(verbs), all(verbs.values()))
        for (a, b), verbs in stated.items()
    ]
    boxes = [
        Box(node, x, y, textwrap.wrap(node.name, LINE_CHARACTERS, max_lines=LINES, placeholder="…"))
        for node, (x, y) in centres.items()
    ]
    return Diagram(WIDTH, rows * ROW_HEIGHT, boxes, arrows)


def _arrow(start: Point, end: Point, fans: tuple[bool, bool], verbs: str, similarity: bool) -> Arrow:
    """`fans` marks the drug and the disease. Edges bend right beside those, and then keep to their own row."""
    (x1, y1), (x2, y2) = start, end
    if abs(x2 - x1) <= BOX_WIDTH:  # One above the other: bow out to the right.
        x1, x2 = x1 + BOX_WIDTH / 2, x2 + BOX_WIDTH / 2
        bend = max(x1, x2) + 50
        return Arrow(f"M{x1},{y1} C{bend},{y1} {bend},{y2} {x2},{y2}", bend - 12, (y1 + y2) / 2, verbs, similarity)
    sign = 1 if x2 > x1 else -1
    x1, x2 = x1 + sign * BOX_WIDTH / 2, x2 - sign * BOX_WIDTH / 2
    if fans[0]:
        first, last = x1, x1 + sign * FAN_WIDTH
        x, y = (last + x2) / 2, y2
    elif fans[1]:
        first, last = x2 - sign * FAN_WIDTH, x2
        x, y = (x1 + first) / 2, y1
    else:
        first, last = x1, x2
        # Between rows, the label stands in the gap beside the subject's row.
        x, y = ((x1 + x2) / 2, y1) if y1 == y2 else (x1 + sign * 30, y1 + 9 + copysign(ROW_HEIGHT / 2, y2 - y1))
    bend = (first + last) / 2
    tail = "" if last == x2 else f" H{x2}"  # An empty last stretch would turn the arrowhead.
    return Arrow(f"M{x1},{y1} H{first} C{bend},{y1} {bend},{y2} {last},{y2}{tail}", x, y - 5, verbs, similarity)
