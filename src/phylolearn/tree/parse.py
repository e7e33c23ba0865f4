"""Newick and NEXUS text, turned into arrays in linear time and without recursion.

A file is cut into statements at its semicolons. In a statement that is needed, comments become spaces and quoted
text becomes filler of the same length, so that only real punctuation is left and positions stay true for errors.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from phylolearn.arrays import Floats, Ints
from phylolearn.errors import InputError

_COMMENT = r"\[(?:[^\[\]]++|\[(?:[^\[\]]++|\[[^\[\]]*+\])*+\])*+\]"  # comments may nest
_QUOTED = r"""(?<![^\s(),=*;\]])(?:'(?:[^'\n]++|'')*+'|"[^"\n]*+")"""  # but an apostrophe inside a word is a letter
_STATEMENT = re.compile(rf"""(?:[^;\['"]++|{_COMMENT}|{_QUOTED}|['"])*+""")
_HIDDEN = re.compile(f"{_COMMENT}|{_QUOTED}")
_LEAD = re.compile(rf"(?:\s++|{_COMMENT}|#nexus)*+", re.IGNORECASE)
_TREE_HEAD = re.compile(rf"\w+(?:\s++|{_COMMENT}|\*)*+({_QUOTED}|[^=\[(]*+)(?:\s++|{_COMMENT})*+=")
_TREE_START = re.compile(rf"(?:\s++|{_COMMENT})*+(?:\d+(?:[ \t]+\d+)?\s+)?")  # PHYLIP counts species and trees first
_MESQUITE_NOTE = re.compile(r"<\s*\w+\s*=[^<>()]*>")
_FILLER = "\x01"
OPEN, CLOSE, COMMA, COLON = b"(),:"


@dataclass(frozen=True)
class Sketch:
    """A tree as it is written, in preorder. Lengths may be missing (nan) or negative, and labels empty or repeated."""

    parent: Ints
    length: Floats
    labels: list[str]
    rooted: bool | None = None  # what the file says, if anything


def trees_in(text: str) -> Iterator[tuple[str, Callable[[], Sketch]]]:
    """Each tree's name, and a function that parses it. A tree that is passed over costs only the search for its end."""
    if text[:6].lower() == "#nexus" or re.search(r"(?i)begin\s+\w+\s*;", text[:5000]):
        yield from _nexus_trees(text)
        return
    for count, (start, first, end) in enumerate(_statements(text), 1):
        if count > 1 and text.startswith("//", first):  # PAML's mark for the end of a file
            return
        yield str(count), partial(_sketch, text, start, end, {}, False)


def _nexus_trees(text: str) -> Iterator[tuple[str, Callable[[], Sketch]]]:
    block, title, ntax, count = "", "", None, 0
    taxa: dict[str, dict[str, str]] = {}  # by the title of their block
    names: dict[str, str] = {}
    translation: dict[str, str] = {}
    for _, first, end in _statements(text):
        command = (re.findall(r"\w+", text[first : min(first + 40, end)].lower()) or [""])[0]
        if command in ("tree", "utree") and block == "trees":
            count += 1
            if not (head := _TREE_HEAD.match(text, first, end)):
                raise _fault(text, first, "a tree must be written as `tree NAME = (...);`")
            name = _unquote(head[1].strip()) or str(count)
            yield name, partial(_sketch, text, head.end(), end, translation or names, command == "utree")
            continue
        if command not in ("begin", "end", "endblock", "title", "dimensions", "taxlabels") and block != "trees":
            continue
        rest = _Piece(text, first + len(command), end)
        if command in ("begin", "end", "endblock"):
            block = (rest.plain.lower().split() or [""])[0] if command == "begin" else ""
            title, ntax, translation = "", None, {}
        if block == "trees" and command == "translate":
            translation = rest.pairs()
        elif block == "trees" and re.search(r"(?i)\btranslate\s|=\s*\(|,", rest.plain):
            raise _fault(text, first, "this command is misspelt, or lacks its semicolon")
        elif command == "title":
            title = _title(text[rest.start : end])
        elif command == "link" and len(taxa) > 1:
            if (linked := _title(text[rest.start : end].partition("=")[2])) not in taxa:
                raise _fault(text, first, "the file has no TAXA block of this title")
            names = taxa[linked]
        elif command == "dimensions" and (found := re.search(r"(?i)ntax\s*=\s*(\d+)", rest.plain)):
            ntax = int(found[1])
        elif command == "taxlabels":
            # Without a TRANSLATE table, numbers stand for the taxa in their order, unless they are names themselves.
            words = rest.words()
            numbers = {str(number): word for number, word in enumerate(words, 1)} if ntax in (None, len(words)) else {}
            taxa[title] = names = numbers | {word: word for word in words}


def _title(written: str) -> str:
    return _unquote(written.strip()).lower().replace("_", " ")


def _statements(text: str) -> Iterator[tuple[int, int, int]]:
    """Where each statement starts, where its first word does, and where it ends."""
    start = 0
    while start < len(text):
        end = _end_of(_STATEMENT, text, start)
        if text[end : end + 1] == "[":
            raise _fault(text, end, "this comment is not closed by ]")
        if (first := _end_of(_LEAD, text, start)) < end:
            yield start, first, end
        start = end + 1


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start


def _fault(text: str, at: int, cause: str) -> InputError:
    line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)
    near = " ".join(text[max(at - 20, 0) : at + 20].split())
    return InputError(f"line {line}, column {column}: {cause}. Near: {near}")


def _unquote(label: str) -> str:
    quoted = len(label) > 1 and label[0] == label[-1] and label[0] in "'\""
    return label[1:-1].replace("''", "'") if quoted else label


class _Piece:
    """A stretch of the file. In `plain`, its comments and quoted text are masked."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self.text, self.start, self.plain = text, start, text[start:end]
        if any(mark in self.plain for mark in "['\""):
            self.plain = _HIDDEN.sub(lambda m: (" " if m[0][0] == "[" else _FILLER) * len(m[0]), self.plain)
        if "<" in self.plain:
            self.plain = _MESQUITE_NOTE.sub(lambda note: " " * len(note[0]), self.plain)

    def fault(self, at: int, cause: str) -> InputError:
        return _fault(self.text, self.start + int(at), cause)

    def label(self, masked: str, at: int) -> str:
        """The name that `masked` stands for; it starts at position `at`."""
        at, masked = at + len(masked) - len(masked.lstrip()), masked.strip()
        if masked.startswith(("'", '"')) or (_FILLER in masked and masked.strip(_FILLER)):
            raise self.fault(at, "the quotation marks of this name do not enclose it")
        if _FILLER in masked:
            return _unquote(self.text[self.start + at : self.start + at + len(masked)])
        if "\n" in masked and not self.wrapped:
            raise self.fault(at, "a name runs over a line break. Join the lines, or add the comma that is missing")
        return masked.replace("\n", "")

    @cached_property
    def wrapped(self) -> bool:
        """Whether this is a tree whose lines were all cut at one width, wherever that fell."""
        line_start = self.text.rfind("\n", 0, self.start) + 1
        lines = self.text[line_start : self.start + len(self.plain.rstrip())].split("\n")[:-1]
        return self.plain.startswith("(") and len(lines) > 1 and len({len(line) for line in lines}) == 1

    def words(self) -> list[str]:
        return [self.label(word[0], word.start()) for word in re.finditer(r"[^\s,]+", self.plain)]

    def pairs(self) -> dict[str, str]:
        table: dict[str, str] = {}
        for entry in re.finditer(r"([^\s,]+)([^,]*)", self.plain):
            code, name = (self.label(entry[part], entry.start(part)) for part in (1, 2))
            if not name or table.setdefault(code, name) != name:
                raise self.fault(entry.start(), f"in the TRANSLATE table, {code} must have exactly one name")
        return table


def _sketch(text: str, start: int, end: int, names: dict[str, str], unrooted: bool) -> Sketch:
    opening = _end_of(_TREE_START, text, start)
    flag = re.search(r"(?i)\[&([RU])\]", text[start:opening])
    piece = _Piece(text, opening, end)
    if not piece.plain.startswith("("):
        raise piece.fault(0, "no Newick or NEXUS tree found here. A tree starts with (")

    # The punctuation, with a comma for the end; and the text before each mark.
    codes = np.frombuffer(piece.plain.encode("ascii", "replace") + b",", np.uint8)
    places = np.flatnonzero((codes == OPEN) | (codes == CLOSE) | (codes == COMMA) | (codes == COLON))
    marks = codes[places]
    before = np.array(piece.plain.replace("(", ",").replace(")", ",").replace(":", ",").split(","), dtype=object)
    previous = np.append(COMMA, marks[:-1])
    level = np.cumsum((marks == OPEN).astype(np.int64) - (marks == CLOSE))
    starts_node = (previous == OPEN) | (previous == COMMA)
    _check_punctuation(piece, places, marks, previous, level, before)

    # A node's parent is the last bracket that was opened one level further out.
    nodes = np.flatnonzero(starts_node)
    inner = marks[nodes] == OPEN
    size, depth = len(nodes), np.append(0, level)[nodes]
    brackets = np.sort(depth[inner] * size + np.flatnonzero(inner))
    parent = brackets[np.searchsorted(brackets, (depth - 1) * size + np.arange(size)) - 1] % size

    # Which node each colon belongs to. On one level, brackets close in the order in which they opened.
    owner, closes = np.cumsum(starts_node) - 1, np.flatnonzero(marks == CLOSE)
    owner[closes[np.argsort(level[closes], kind="stable")] + 1] = brackets % size
    colons = np.flatnonzero(marks == COLON)
    length = np.full(size, np.nan)
    length[owner[colons]] = _lengths(piece, before[colons + 1].tolist(), places[colons] + 1)

    tips = nodes[~inner]
    labels, at = before[tips].tolist(), places[tips - 1] + 1
    if re.search(f"[\n'\"{_FILLER}]", "".join(labels)):
        labels = [piece.label(label, place) for label, place in zip(labels, at.tolist(), strict=True)]
    else:
        labels = [label.strip() for label in labels]
    for tip in np.flatnonzero((marks[tips] != COLON) & (previous[tips - 1] == COLON)).tolist():
        if labels[tip][:1].isdigit():
            raise piece.fault(at[tip], "this is a tip without a length, or a decimal comma. Lengths are written 1.5")
    if "]" in piece.plain:
        raise piece.fault(piece.plain.index("]"), "this ] closes no comment")
    for tip, label in enumerate(labels if names else []):
        if label in names:
            labels[tip] = names[label]
        elif label.isdigit():
            raise piece.fault(at[tip], f"tip {label} is not in the file's table of names, or NTAX does not fit it")
    _check_inner_labels(piece, before[closes + 1].tolist(), places[closes] + 1, names, labels)
    return Sketch(parent, length, labels, flag[1].upper() == "R" if flag else False if unrooted else None)


def _check_punctuation(
    piece: _Piece, places: Ints, marks: np.ndarray, previous: np.ndarray, level: Ints, before: np.ndarray
) -> None:
    opens = marks == OPEN
    after_text = np.zeros(len(marks), dtype=bool)
    if "".join(before[opens].tolist()).strip():
        after_text[opens] = [bool(text.strip()) for text in before[opens].tolist()]
    outside = (level < 0) | ((level == 0) & (marks == COMMA)) | (opens & (level == 1))
    outside[[0, -1]] = False
    faults = {
        "the tree's brackets are all closed, but it goes on. A ( or a semicolon is missing": outside,
        "a comma is missing before this (. A name with brackets in it needs quotes": after_text
        | (opens & ((previous == CLOSE) | (previous == COLON))),
        "this branch has two lengths. A comma may be missing": (marks == COLON) & (previous == COLON),
    }
    found = [(int(bad.argmax()), cause) for cause, bad in faults.items() if bad.any()]
    if found:
        first, cause = min(found, key=lambda fault: fault[0])
        raise piece.fault(places[first], cause)
    if level[-1] > 0:
        raise piece.fault(
            len(piece.plain.rstrip()), f"the tree ends with {level[-1]} ( not closed. It may be cut short"
        )


def _check_inner_labels(piece: _Piece, inner: list[str], places: Ints, names: dict[str, str], tips: list[str]) -> None:
    """A missing comma or quotation mark can turn tips into the label of a node."""
    if not "".join(inner).strip():
        return
    absent = set(names.values()).difference(tips)
    swallowed = absent if absent <= {names.get(label.strip()) for label in inner} else set()
    if not swallowed and not re.search(f"[\n{_FILLER}]", "".join(inner)):
        return
    for label, place in zip(inner, places.tolist(), strict=True):
        if re.search(rf"{_FILLER}[^{_FILLER}\s]", label):
            raise piece.fault(place, "the quotation marks of this label do not enclose it")
        on_next_line = place != places[-1] and re.match(r"[ \t]*\n\s*[^\s\d.]", label) and not piece.wrapped
        if on_next_line or names.get(label.strip()) in swallowed:
            raise piece.fault(place, "a comma is missing after this ). A clade's name must follow it on the same line")


def _lengths(piece: _Piece, texts: list[str], places: Ints) -> Floats:
    try:
        lengths = np.fromiter(map(float, texts), np.float64, len(texts))
        if np.isfinite(lengths).all() and "_" not in "".join(texts):
            return lengths
    except ValueError:
        pass
    # Some programs wrap lines inside a number. Unless all lines show that, the first piece must be unfinished.
    texts = [re.sub(r"\n" if piece.wrapped else r"(?<=[.eE+-])\n", "", text).strip() for text in texts]
    for text, place in zip(texts, places, strict=True):
        if text and not (re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", text) and np.isfinite(float(text))):
            raise piece.fault(place, f"the branch length '{' '.join(text[:30].split())}' is not a number")
    return np.array([float(text or "nan") for text in texts])
