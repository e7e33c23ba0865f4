"""Result tables as TSV, LaTeX and HTML. Plain Python, because importing pandas would take longer than the job."""

import csv
import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from phylolearn.io.results import TEXT_COLUMNS, restore
from phylolearn.plots.labels import Labels, method, number

VARIABLES = ("target", "term", "variable", "feature")
METHODS = ("model", "truth", "learner", "form", "folds", "solver", "shape")
LONG = 40  # rows above which a table may break across pages
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: "{" + character + "}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "−": "$-$",
}
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma sigma tau"
_LATEX |= {
    chr(0x3B1 + at): f"$\\{name}$"
    for at, name in enumerate(f"{_GREEK} upsilon phi chi psi omega".split())
    if name != "-"
}


def concatenate(parts: Sequence[str], path: str | Path) -> None:
    """Join tables that share a header."""
    with open(path, "wb") as whole:
        for order, part in enumerate(parts):
            header, _, body = Path(part).read_bytes().partition(b"\n")
            whole.write(body if order else header + b"\n" + body)


@dataclass(frozen=True)
class Readable:
    """Chosen columns under readable names. A row of one cell heads the rows of a target."""

    headings: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    note: str

    @classmethod
    def read(cls, path: str | Path, columns: dict[str, str], labels: Labels) -> "Readable":
        with open(path, encoding="utf-8", newline="") as file:
            reader = csv.DictReader(file, delimiter="\t")
            records, names = list(reader), [name for name in columns if name in (reader.fieldnames or [])]
        numeric = [
            name not in TEXT_COLUMNS and all(re.fullmatch(r"-?(\d[\d.e+-]*|inf)?", row[name]) for row in records)
            for name in names
        ]
        whole = {name for name in names if all(row[name].isdigit() for row in records)}

        def cell(record: dict[str, str], name: str, is_number: bool) -> str:
            text = record[name]
            if is_number and text and name not in whole:
                ends = [number(float(record[end])) for end in (f"{name}_lower", f"{name}_upper") if end in record]
                value = f"{float(text):.1f}".replace("-", "−") if name == "aic" else number(float(text))
                return f"{value} ({', '.join(ends)})" if ends else value
            if name in VARIABLES:
                return labels(restore(text))
            return method(text) if name in METHODS else {"True": "yes", "False": "no"}.get(text, restore(text))

        rows, target = [], None
        for record in records:
            if "target" not in names and record.get("target") != target:
                target = record["target"]
                rows.append([labels(restore(target))])
            rows.append([cell(record, name, flag) for name, flag in zip(names, numeric, strict=True)])
        return cls([columns[name] for name in names], numeric, rows, "Simulated data" * labels.simulated)

    def latex(self) -> str:
        environment = "longtable" if len(self.rows) > LONG else "tabular"
        alignment = "".join("r" if flag else "l" for flag in self.numeric)
        head = [r"\toprule", self._latex_row(self.headings), r"\midrule", *[r"\endhead"] * (len(self.rows) > LONG)]
        lines = [
            r"% Needs \usepackage{booktabs,longtable}",
            rf"\begin{{{environment}}}{{{alignment}}}",
            *head,
            *map(self._latex_row, self.rows),
            r"\bottomrule",
            *([self._latex_row([self.note])] if self.note else []),
            rf"\end{{{environment}}}",
        ]
        return "\n".join(lines) + "\n"

    def _latex_row(self, cells: list[str]) -> str:
        texts = ["".join(_LATEX.get(character, character) for character in " ".join(cell.split())) for cell in cells]
        if len(cells) < len(self.headings):
            return rf"\multicolumn{{{len(self.headings)}}}{{l}}{{\emph{{{texts[0]}}}}} \\"
        return " & ".join(texts) + r" \\"

    def html(self, title: str, caption: str) -> str:
        style = (
            "body{font:14px sans-serif;margin:2em}p{max-width:50em}table{border-collapse:collapse}"
            "td,th{padding:.2em .7em;text-align:left;border-bottom:1px solid #ddd}.n{text-align:right}"
        )
        head = f"<h2>{html.escape(title)}</h2><p>{html.escape(f'{caption} {self.note}')}</p>"
        rows = [f"<tr>{''.join(self._html_cells(row))}</tr>" for row in [self.headings, *self.rows]]
        return "\n".join(
            [f'<!doctype html><meta charset="utf-8"><style>{style}</style>{head}<table>', *rows, "</table>"]
        )

    def _html_cells(self, cells: list[str]) -> Iterator[str]:
        if len(cells) < len(self.headings):
            yield f'<th colspan="{len(self.headings)}"><i>{html.escape(cells[0])}</i></th>'
            return
        tag = "th" if cells is self.headings else "td"
        for cell, flag in zip(cells, self.numeric, strict=True):
            yield f"<{tag}{' class=n' * flag}>{html.escape(cell)}</{tag}>"
