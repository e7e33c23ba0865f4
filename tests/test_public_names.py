import ast
import inspect
from pathlib import Path

import pytest

import phylolearn


@pytest.mark.parametrize("name", phylolearn.__all__)
def test_every_public_name_has_a_full_docstring(name):
    thing = getattr(phylolearn, name)
    text = inspect.getdoc(thing)
    assert ">>>" in text
    if name != "InputError":
        assert "References\n" in text and ("Returns\n" in text or "Attributes\n" in text)
    if name not in ("InputError", "Fit", "Selection"):  # users do not make these
        assert [each for each in inspect.signature(thing).parameters if each not in text] == []


def test_type_checkers_see_every_public_name():
    imports = [
        node for node in ast.walk(ast.parse(Path(phylolearn.__file__).read_text())) if isinstance(node, ast.ImportFrom)
    ]
    seen = {alias.asname: node.module for node in imports for alias in node.names if alias.asname}
    assert seen == {name: getattr(phylolearn, name).__module__ for name in phylolearn.__all__}


def test_the_version_is_the_same_everywhere():
    root = Path(__file__).parents[1]
    assert f"version: {phylolearn.__version__}\n" in (root / "CITATION.cff").read_text()
    assert f"## {phylolearn.__version__}\n" in (root / "CHANGELOG.md").read_text()
