"""Simulated dated trees."""

import numpy as np

from phylolearn.errors import require_count, unknown
from phylolearn.tree.tree import Tree

SHAPES = ("random", "balanced", "lopsided", "ladder", "polytomous")


def simulate_tree(n_tips: int, shape: str = "random", random_state: int | None = 0) -> Tree:
    """Simulate a dated tree of height 1, with living tips named t1, t2, ...

    Parameters
    ----------
    n_tips : int
    shape : {"random", "balanced", "lopsided", "ladder", "polytomous"}
        "random" splits each clade at a uniform point, as a pure-birth process does. "lopsided" puts nine tenths of
        the species into one young radiation.
    random_state : int, optional
        The seed.

    Returns
    -------
    Tree

    References
    ----------
    Aldous 2001, Statistical Science 16: 23-34, on the shapes of trees.

    Examples
    --------
    >>> simulate_tree(100, "ladder")
    Tree(100 tips, height 1)
    """
    if shape not in SHAPES:
        raise unknown("Unknown shape", shape, SHAPES)
    require_count("n_tips", n_tips, 2)
    rng = np.random.default_rng(random_state)
    parent: list[int] = []
    length = []
    pending = [(n_tips, -1, 1.0, 1.0)]  # tips below, parent, the parent's age, own age
    while pending:
        size, above, parent_age, age = pending.pop()
        node = len(parent)
        parent.append(above)
        length.append(parent_age - age)
        if size == 1:
            continue
        radiation = shape == "lopsided" and node == 0
        sizes = [size - max(size // 10, 1), max(size // 10, 1)] if radiation else _divide(size, shape, rng)
        for child in reversed(sizes):
            if shape == "ladder":
                share = (child - 1) / (size - 1)
            else:
                share = np.log(child) / np.log(size) * (1 if shape == "balanced" else rng.uniform(0.8, 1))
            if radiation and child == sizes[0]:
                share *= 0.1
            pending.append((child, node, age, age * share))
    return Tree(parent, length, [f"t{number}" for number in range(1, n_tips + 1)])


def _divide(size: int, shape: str, rng: np.random.Generator) -> list[int]:
    if shape == "polytomous":
        cuts = np.unique(rng.integers(1, size, rng.integers(1, 12)))
        return np.diff([0, *cuts, size]).tolist()
    left = size // 2 if shape == "balanced" else 1 if shape == "ladder" else int(rng.integers(1, size))
    return [left, size - left]
