"""Read trees from Newick and NEXUS files."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path

from phylolearn.errors import InputError, listing, require_count, unknown
from phylolearn.text import read_text, species_name
from phylolearn.tree.parse import Sketch, trees_in
from phylolearn.tree.repair import repair
from phylolearn.tree.tree import Tree, depths


def read_tree(
    path: str | Path,
    name: str | None = None,
    encoding: str = "utf-8",
    root: str | Sequence[str] | None = None,
    lengths: str | None = None,
) -> Tree:
    """Read one tree from a Newick or NEXUS file.

    Parameters
    ----------
    path : str or Path
        The file. It may be compressed as .gz or .zip.
    name : str, optional
        Which tree to read, if the file has several. Newick trees are named "1", "2", ...
    encoding : str
        The file's text encoding.
    root : str or list of str, optional
        For an unrooted tree: the outgroup's species, "midpoint", or "as_written". A tree that is dated, is
        marked [&R], or has two branches at its base needs none.
    lengths : {"grafen", "equal"}, optional
        Made-up branch lengths, for a tree that has none.

    Returns
    -------
    Tree
        Negative branch lengths of a dated tree are repaired, with a warning.

    References
    ----------
    Maddison, Swofford and Maddison 1997, Systematic Biology 46: 590-621. Grafen 1989, Philosophical Transactions
    of the Royal Society B 326: 119-157.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("apes.nwk").write_text("((Homo_sapiens:6,Pan_troglodytes:6):2,Gorilla_gorilla:8);")
    >>> read_tree("apes.nwk")
    Tree(3 tips, height 8)
    """
    return _repaired(path, [one_sketch(path, name, encoding)], root, lengths)[0]


def read_trees(
    path: str | Path,
    first: int | None = None,
    skip: int = 0,
    encoding: str = "utf-8",
    root: str | Sequence[str] | None = None,
    lengths: str | None = None,
) -> list[Tree]:
    """Read a set of trees, such as a posterior sample, from a Newick or NEXUS file.

    Parameters
    ----------
    path, encoding, root, lengths
        As for `read_tree`.
    first : int, optional
        How many trees to read. By default all.
    skip : int
        How many trees to pass over first, as burn-in. They are not parsed.

    Returns
    -------
    list of Tree

    References
    ----------
    Maddison, Swofford and Maddison 1997, Systematic Biology 46: 590-621.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("set.nwk").write_text("((a:1,b:1):1,c:2); ((a:1,c:1):2,b:3); ((b:1,c:1):3,a:4);")
    >>> read_trees("set.nwk", skip=1)
    [Tree(3 tips, height 3), Tree(3 tips, height 4)]
    """
    return _repaired(path, sketches(path, first, skip, encoding), root, lengths)


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Puts the file's name before any fault."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}{', ' if str(error).startswith('line ') else ': '}{error}") from None


def one_sketch(path: str | Path, name: str | None, encoding: str) -> Sketch:
    """The tree of that name, or the file's only tree, as it is written."""
    text = read_text(path, encoding)
    with naming(path):
        found = []
        for label, parse in trees_in(text):
            if name is not None and species_name(label) == species_name(name):
                return parse()
            found.append((species_name(label), parse))
            if name is None and len(found) == 2:
                for _, candidate in found:
                    candidate()  # a stray semicolon must not pass for a second tree
                names = listing(label for label, _ in found)
                raise InputError(f"several trees ({names}, ...). Pick one with name=, or use read_trees.")
        if not found:
            raise InputError("no Newick or NEXUS tree found.")
        if name is not None:
            raise unknown("no tree named", name, (label for label, _ in found))
        return _as_saved(path, found[0][1]())


def sketches(path: str | Path, first: int | None, skip: int, encoding: str) -> list[Sketch]:
    """Some of a file's trees, as they are written."""
    require_count("skip", skip, 0)
    require_count("first", 1 if first is None else first)
    text = read_text(path, encoding)
    with naming(path):
        found = [parse() for _, parse in islice(trees_in(text), skip, first and skip + first)]
        if not found:
            raise InputError(f"no tree found after the {skip} skipped." if skip else "no Newick or NEXUS tree found.")
    return [_as_saved(path, sketch) for sketch in found]


def _as_saved(path: str | Path, sketch: Sketch) -> Sketch:
    """A study's data/tree.nwk, of height 1, is rooted. In format 1 it does not say so."""
    saved = sketch.rooted is None and Path(path).absolute().parts[-2:] == ("data", "tree.nwk")
    if saved and abs(depths(sketch.parent, sketch.length).max() - 1) < 1e-12:
        return replace(sketch, rooted=True)
    return sketch


def _repaired(
    path: str | Path, written: list[Sketch], root: str | Sequence[str] | None, lengths: str | None
) -> list[Tree]:
    trees, repairs = [], []
    for number, sketch in enumerate(written, 1):
        with naming(path if len(written) == 1 else f"{path}, tree {number}"):
            tree, notes = repair(sketch, root, lengths)
        trees.append(tree)
        repairs += notes[: len(notes) - (root not in (None, "as_written")) - (lengths is not None)]  # not asked for
    if repairs:
        warnings.warn(f"{path}: {listing(dict.fromkeys(repairs), 3)}", stacklevel=3)
    return trees
