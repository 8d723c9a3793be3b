"""The files of `models/` run on other people's machines, under later releases of the libraries."""

import ast
from pathlib import Path

import pytest

import hf_xfer

SHIPPED = sorted(Path(hf_xfer.__file__).with_name("models").glob("*.py"))
NAMED_TUPLE_METHODS = {"_asdict", "_replace", "_fields", "_make"}


def private_names(source):
    """The names with one leading underscore that `source` uses and does not itself define."""
    used, defined = set(), set(NAMED_TUPLE_METHODS)
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute):
            is_own = isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self"
            (defined if is_own else used).add(node.attr)
        elif isinstance(node, ast.alias):
            used.update(node.name.split("."))
        elif isinstance(node, ast.ImportFrom):
            used.update((node.module or "").split("."))
        elif isinstance(node, ast.FunctionDef):
            defined.add(node.name)
    return {name for name in used - defined if name.startswith("_") and not name.endswith("__")}


def test_private_names_are_found():
    source = "from torch._dynamo import _reset\nwith torch._C._Guard(): model.__class__"
    assert private_names(source) == {"_dynamo", "_reset", "_C", "_Guard"}


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
def test_a_shipped_file_calls_no_private_api(path):
    assert not private_names(path.read_text("utf-8"))
