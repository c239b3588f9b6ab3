"""The alignment grid."""

from collections.abc import Iterable

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from npb_lib.alignment.links import Block
from npb_lib.alignment.pairs import Pair
from npb_lib.plotting import COLORS, GREY


def draw_grid(
    ax: Axes,
    pair: Pair,
    links: Iterable[tuple[int, int]] = (),
    blocks: Iterable[Block] = (),
    highlight: Iterable[Block] = (),
) -> None:
    """Draw source words down and target words across, links as dots and phrase pairs as boxes.

    A null phrase is a bar in the margin. The blocks in ``highlight`` are hatched.
    """
    (source, target), highlight = pair, set(highlight)
    for block in blocks:
        (top, height), (left, width) = _extent(*block[:2]), _extent(*block[2:])
        color, hatch = (COLORS[1], "//") if block in highlight else (COLORS[0], "")
        box = Rectangle((left, top), width, height, facecolor=(color, 0.3), edgecolor=color)
        box.set(linewidth=1.5, hatch=hatch, zorder=2)
        ax.add_patch(box)
    links = list(links)
    ax.scatter([j + 0.5 for _, j in links], [i + 0.5 for i, _ in links], 28, "black", zorder=3)
    ax.hlines(range(len(source) + 1), 0, len(target), GREY, linewidth=0.5)
    ax.vlines(range(len(target) + 1), 0, len(source), GREY, linewidth=0.5)
    ax.set_xticks([j + 0.5 for j in range(len(target))], target, rotation=90)
    ax.set_yticks([i + 0.5 for i in range(len(source))], source)
    ax.set(xlim=(-0.35, len(target) + 0.05), ylim=(len(source) + 0.05, -0.35), aspect="equal")
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)


def _extent(start: int, stop: int) -> tuple[float, float]:
    """Return where one side of a box begins, and its size. An empty side is in the margin."""
    return (start + 0.06, stop - start - 0.12) if stop > start else (-0.3, 0.24)
