"""Results as lines for a terminal, Markdown tables and an SVG chart."""

from html import escape
from statistics import geometric_mean

from bench import Comparison
from timing import Sample

Results = dict[str, Comparison]  # by table

OURS = "parquetfs"
COLOURS = ["#0b6bcb", "#e0a030", "#8a94a0", "#c2c8d0"]
WIDTH, LEFT, RIGHT, TOP, BAR, GAP = 720, 110, 70, 58, 14, 12


def sample_text(sample: Sample | None) -> str:
    if sample is None:
        return "refuses"
    time = f"{sample.seconds:.2f} s" if sample.seconds >= 0.1 else f"{sample.seconds * 1000:.1f} ms"
    return f"{time}, {sample.peak_mib:.0f} MiB"


def ratio_text(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.2f}x"


def mean_ratio(results: Results) -> float | None:
    ratios = [comparison.ratio for comparison in results.values() if comparison.ratio]
    return geometric_mean(ratios) if ratios else None


def contenders(results: Results) -> list[str]:
    return list(dict.fromkeys(name for result in results.values() for name in result.others))


def line(table: str, comparison: Comparison) -> str:
    others = "; ".join(f"{name} {sample_text(other)}" for name, other in comparison.others.items())
    ratio = ratio_text(comparison.ratio)
    return f"  {table:<14} {sample_text(comparison.ours):>18} {ratio:>8}  {others}".rstrip()


def markdown(title: str, results: Results) -> str:
    names = contenders(results)
    rows = [["table", OURS, *names, "ratio"], ["---"] + ["--:"] * (len(names) + 2)]
    for table, result in results.items():
        samples = [result.ours, *map(result.others.get, names)]
        rows.append([table, *map(sample_text, samples), ratio_text(result.ratio)])
    if len(results) > 1 and names:
        mean = f"**{ratio_text(mean_ratio(results))}**"
        rows.append(["geometric mean", *[""] * (len(names) + 1), mean])
    return f"### {title}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def box(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.1f}" height="{BAR - 2}" fill="{colour}"/>'


def chart(title: str, results: Results) -> str:
    """A group of bars per table: seconds for us and for each peer."""
    colours = dict(zip([OURS, *contenders(results)], COLOURS))
    groups = {table: {OURS: result.ours} | result.others for table, result in results.items()}
    longest = max(sample.seconds for group in groups.values() for sample in group.values())
    heading = title.replace("`", "") + " (seconds; shorter is better)"
    shapes = [text(LEFT, 20, heading, 'font-weight="bold"')]
    for place, (name, colour) in enumerate(colours.items()):
        x = LEFT * (place + 1)
        shapes += [box(x, 32, BAR - 2, colour), text(x + BAR + 2, 42, name)]
    y = TOP
    for table, group in groups.items():
        shapes.append(text(LEFT - 8, y + len(group) * BAR / 2 + 3, table, 'text-anchor="end"'))
        for name, sample in group.items():
            width = sample.seconds / longest * (WIDTH - LEFT - RIGHT)
            label = text(LEFT + width + 4, y + BAR - 4, f"{sample.seconds:.2f}")
            shapes += [box(LEFT, y, width, colours[name]), label]
            y += BAR
        y += GAP
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}" '
        'font-family="sans-serif" font-size="12">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(shapes) + "\n</svg>\n"
    )
