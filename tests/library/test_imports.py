"""Imports run one way, in the library and in the grader, and light modules load quickly."""

import ast
import subprocess
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def import_graph(root, *packages):
    """Return what each module imports, counting imports in functions, for types and in stubs."""
    paths = [
        path
        for package in packages
        for pattern in ("*.py", "*.pyi")
        for path in (root / package).rglob(pattern)
    ]
    names = {path: ".".join(path.relative_to(root).with_suffix("").parts) for path in paths}
    graph = {name.removesuffix(".__init__"): set() for name in names.values()}
    for path, name in names.items():
        found = graph[name.removesuffix(".__init__")]
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                found.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                home = resolve_name("." * node.level + (node.module or ""), name.rpartition(".")[0])
                members = (f"{home}.{alias.name}" for alias in node.names)
                found.update(member if member in graph else home for member in members)
    return graph


GRAPH = import_graph(ROOT, "npb_lib", "autograder")


def test_no_module_imports_itself_by_any_route():
    assert "npb_lib.grammars.refinement.hdp" in GRAPH["npb_lib.grammars"]
    TopologicalSorter(GRAPH).prepare()


def test_no_two_subpackages_import_each_other():
    graph = defaultdict(set)
    for module, imports in GRAPH.items():
        importer, *parts = (tuple(name.split(".")[:2]) for name in [module, *imports])
        graph[importer] |= set(parts) - {importer}
    TopologicalSorter(graph).prepare()


def test_a_cycle_through_a_function_and_a_stub_is_found(tmp_path):
    (tmp_path / "p").mkdir()
    (tmp_path / "p/__init__.pyi").write_text("from .a import f as f")
    (tmp_path / "p/a.py").write_text("def f():\n    from p import b")
    (tmp_path / "p/b.py").write_text("from p import f")
    with pytest.raises(CycleError):
        TopologicalSorter(import_graph(tmp_path, "p")).prepare()


@pytest.mark.parametrize(("package", "above"), [("npb_lib", {"autograder"}), ("autograder", set())])
def test_a_package_imports_nothing_above_it(package, above):
    used = {name.split(".")[0] for m in GRAPH if m.startswith(package) for name in GRAPH[m]}
    assert not used & (above | {"book", "benchmarks", "solutions", "tests"})


def test_light_modules_load_no_heavy_library():
    program = """
import sys
import npb_lib.alignment, npb_lib.datasets, npb_lib.language_models, npb_lib.segmentation
import npb_lib.finite_mixture.model, npb_lib.grammars.substitution.voting
from npb_lib.mixtures import NormalInverseWishart
print(*{"nltk", "numba", "pandas", "sklearn"} & set(sys.modules), end="")
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True) == ""


def run_without(modules, program):
    """Run a program in a process where these modules seem not to be installed.

    psutil loads first, since it picks what to import by the real platform.
    """
    hide = f"import psutil, sys; sys.modules.update(dict.fromkeys({modules!r}))\n"
    run = subprocess.run([sys.executable, "-c", hide + program], cwd=ROOT, capture_output=True)
    assert run.returncode == 0, (run.stdout + run.stderr).decode()[-3000:]


@pytest.mark.slow
def test_the_closed_forms_and_the_checks_need_no_compiler_and_no_large_library():
    program = """
import doctest, importlib
from autograder.chapters import chapter_names, exercises

for name in "coin dirichlet sticks dirichlet_process partitions pitman_yor franchise".split():
    failed, tried = doctest.testmod(importlib.import_module(f"npb_lib.{name}"))
    assert tried and not failed, name
assert all(map(exercises, chapter_names()))
"""
    run_without(["numba", "llvmlite", "sklearn", "matplotlib", "nltk"], program)


@pytest.mark.slow
def test_the_tests_can_be_collected_without_the_modules_that_windows_lacks():
    program = "import pytest; sys.exit(pytest.main(['--collect-only', '-qq']))"
    run_without(["resource", "fcntl", "py_landlock", "pyseccomp", "distributed"], program)
