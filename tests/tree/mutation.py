"""Random trees in many dialects, and a check of what a damaged copy reads as. To fuzz: python mutation.py SECONDS."""

import re
import sys
import time

import dendropy
import numpy as np

from phylolearn import InputError
from phylolearn.text import species_name
from phylolearn.tree.parse import trees_in
from phylolearn.tree.tree import tip_nodes


def random_text(rng):
    """A tree with odd labels, comments and spacing; and its nested (label, length, children)."""
    numbers = iter(rng.permutation(1000))

    def pick(*options):
        return options[rng.integers(len(options))]

    def gap():
        return pick("", "", "", " ", "\n", "[&r={1,2},s='(;']", "[a [b] c]")

    def grow(depth):
        length = round(rng.uniform(0, 3), 3)
        written = f"{gap()}:{gap()}{pick(str(length), f'{length:e}')}{gap()}"
        if depth > 3 or (depth and rng.random() < 0.4):
            label = pick("Aus_bus", "'it''s (a), b:;'", "é", "'[x]'") + str(next(numbers))
            label = label.replace("'" + label.split("'")[-1], label.split("'")[-1] + "'") if label[0] == "'" else label
            return gap() + label + written, (species_name(label.strip("'").replace("''", "'")), length, [])
        texts, children = zip(*(grow(depth + 1) for _ in range(rng.integers(1, 4))), strict=True)
        return f"{gap()}({','.join(texts)}){pick('', '0.98', 'node')}{written}", ("", length, list(children))

    text, nested = grow(0)
    return text + ";", nested


def flat(nested, parent=-1, rows=None):
    """Parent, length and tip's label for each node, in preorder."""
    rows = [] if rows is None else rows
    label, length, children = nested
    rows.append((parent, length if parent >= 0 else None, "" if children else label))
    here = len(rows) - 1
    for child in children:
        flat(child, here, rows)
    return rows


def ours(text):
    found = []
    for _, parse in trees_in(text):
        sketch = parse()
        labels = dict(zip(tip_nodes(sketch.parent).tolist(), map(species_name, sketch.labels), strict=True))
        lengths = [None if np.isnan(length) else length for length in sketch.length]
        found.append(
            [(-1, None, ""), *((sketch.parent[at], lengths[at], labels.get(at, "")) for at in range(1, len(lengths)))]
        )
    return found


def theirs(text):
    def nested(node):
        return species_name(node.label or ""), node.edge.length, [nested(child) for child in node.child_nodes()]

    text = re.sub(r"(?<!\[x)\]'", "] '", text)  # or DendroPy takes the quotation mark after a comment for a letter
    trees = dendropy.TreeList.get(
        data=text, schema="newick", suppress_leaf_node_taxa=True, extract_comment_metadata=False
    )
    return [flat(nested(tree.seed_node)) for tree in trees]


def check_damaged(rng):
    """A damaged tree is refused with a place, or is the tree that DendroPy reads. Returns which."""
    text, _ = random_text(rng)
    for _ in range(rng.integers(1, 3)):
        at, mark = rng.integers(len(text)), str(rng.choice([*"(),:;[]' 1.e-", ""]))
        text = text[:at] + mark + text[at + rng.integers(2) :]
    try:
        found = ours(text)
    except InputError as error:
        assert str(error).startswith("line "), text
        return "refused"
    if any(not label and at not in {row[0] for row in rows} for rows in found for at, (_, _, label) in enumerate(rows)):
        return "refused"  # by Tree, for a tip without a name
    if re.search(r"[.e+-]\n[\d.e+-]", text):  # a wrapped number, whose second piece DendroPy takes for a label
        return "only ours"
    try:
        expected = theirs(text)
    except Exception:  # we also take spaces and apostrophes in names, and a missing last semicolon
        return "only ours"

    def squeezed(trees):  # DendroPy joins a label over a comment, where we put a space
        return [[(parent, length, label.replace(" ", "")) for parent, length, label in rows] for rows in trees]

    assert squeezed(found) == squeezed(expected), text
    return "agreed"


if __name__ == "__main__":
    end, counts, seed = time.monotonic() + float(sys.argv[1]), {}, 0
    while time.monotonic() < end:
        outcome = check_damaged(np.random.default_rng(seed := seed + 1))
        counts[outcome] = counts.get(outcome, 0) + 1
    print(counts)
