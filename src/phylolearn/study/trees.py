"""The tree or trees that a study names."""

from typing import Any

from phylolearn.errors import InputError
from phylolearn.tree.read import read_tree, read_trees
from phylolearn.tree.tree import Tree

DEFAULT_TREES = 100


def study_trees(spec: dict[str, Any]) -> list[Tree]:
    encoding = spec.get("encoding", "utf-8")
    if "name" in spec:
        return [read_tree(spec["path"], spec["name"], encoding)]
    trees = read_trees(spec["path"], spec.get("first", DEFAULT_TREES), spec.get("skip", 0), encoding)
    if len(trees) < spec.get("first", 0):
        raise InputError(f"`first` asks for {spec['first']} trees, but {spec['path']} gives {len(trees)}.")
    return trees
