"""A table as plain text, Markdown or LaTeX, in all of which users' names stay text."""

import re
from dataclasses import dataclass, replace
from typing import Self

from rich.cells import cell_len

from hdatune.utils.printable import printable

_SPELT = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum", "<": "less", ">": "greater", "|": "bar"}
LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"\\text{name}{{}}" for sign, name in _SPELT.items()}
    | {"±": r"$\pm$", "†": r"$^\dagger$", '"': r"\texttt{\char34}", "`": r"\texttt{\char18}"}
)
# All but what pdfLaTeX can set without a package.
FOREIGN = re.compile("[^ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿĂăĆćČčĎďĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŤťŮůŰűŹźŻżŽž]+")
# So the table has proper rules with the package booktabs, and plain ones without it.
RULES = "".join(rf"\providecommand{{\{place}rule}}{{\hline}}" for place in ("top", "mid", "bottom"))
# With the package graphicx, a table that is wider than the page is shrunk to fit.
FITTED = r"\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0"


class Bold(str):
    """The text of a cell that stands out."""


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def markdown_text(text: str) -> str:
    escaped = re.sub(r"([\\|`*_<>\[\]&~$])", r"\\\1", one_line(text))
    return f"**{escaped}**" if isinstance(text, Bold) else escaped


def latex_text(text: str) -> str:
    """XeLaTeX and LuaLaTeX get any script as it is. pdfLaTeX would stop at one, so it gets the code points."""

    def by_engine(match: re.Match[str]) -> str:
        points = " ".join(f"U+{ord(each):04X}" for each in match[0])
        return rf"{{\ifdefined\Umathchar {match[0]}\else {points}\fi}}"

    escaped = FOREIGN.sub(by_engine, re.sub("-(?=-)", "-{}", one_line(text).translate(LATEX)))
    return rf"\textbf{{{escaped}}}" if isinstance(text, Bold) else escaped


@dataclass(frozen=True)
class Table:
    """The first of the ``rows`` is the header, and the first cell of each names it."""

    rows: list[list[str]]
    caption: str

    def transposed(self, corner: str) -> Self:
        (_, *header), *rows = map(list, zip(*self.rows, strict=True))
        return replace(self, rows=[[corner, *header], *rows])

    def text(self) -> str:
        rows = [[one_line(cell) for cell in row] for row in self.rows]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        padded = (
            (cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)) for row in rows
        )
        return "\n".join([one_line(self.caption), "", *("  ".join(row).rstrip() for row in padded), ""])

    def markdown(self) -> str:
        rows = [[markdown_text(cell) for cell in row] for row in self.rows]
        rows.insert(1, ["---", *["---:"] * (len(rows[0]) - 1)])
        return "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\n{markdown_text(self.caption)}\n"

    def latex(self) -> str:
        # In braces, since after the last row's \\ LaTeX would take a [ or a * for an argument.
        header, *rows = (
            " & ".join([f"{{{latex_text(name)}}}", *map(latex_text, cells)]) + r" \\" for name, *cells in self.rows
        )
        opening = [r"\begin{table}", r"\centering", RULES, rf"\caption{{{latex_text(self.caption)}}}"]
        grid = [rf"\begin{{tabular}}{{l{'r' * (len(self.rows[0]) - 1)}}}", r"\toprule", header, r"\midrule", *rows]
        boxed = [r"\sbox0{%", *grid, r"\bottomrule", r"\end{tabular}%", "}", FITTED]
        return "\n".join([*opening, *boxed, r"\end{table}", ""])
