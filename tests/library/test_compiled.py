"""The decorators, and the machine code that they keep."""

import gc
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import npb_lib
from npb_lib.compiled import _machine_code, formula, inlined, jit, lean
from npb_lib.sampling import draw_index

CALLER = """
from npb_lib.compiled import jit
from npb_lib.middle import middle
@jit
def caller(x):
    return middle(x)
"""
MIDDLE = """
from npb_lib import (
    callee,
)
from npb_lib.compiled import inlined
@inlined
def middle(x):
    return callee.callee(x)
"""
CALLEE = "from npb_lib.compiled import inlined\n@inlined\ndef callee(x):\n    return {} * x\n"


@pytest.fixture
def library(tmp_path):
    """A library that has only the decorators and three small modules."""
    folder = tmp_path / "npb_lib"
    shutil.copytree(Path(npb_lib.__file__).with_name("compiled"), folder / "compiled")
    modules = {"__init__": "", "caller": CALLER, "middle": MIDDLE, "callee": CALLEE.format(2)}
    for name, text in modules.items():
        (folder / f"{name}.py").write_text(text)
    return folder


def call(library, before=""):
    """Return the caller's result in a new process, and whether its machine code was on disk."""
    program = f"""{before}
from npb_lib.caller import caller
result, stats = caller(1), getattr(caller._from_python, "stats", None)
print(result, bool(stats and stats.cache_hits))
"""
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(library.parent / "cache")}
    environment |= {"NUMBA_DISABLE_JIT": "0", "PYTHONPATH": str(library.parent)}
    command = [sys.executable, "-B", "-c", program]
    return subprocess.check_output(command, cwd=library.parent, env=environment, text=True).strip()


def test_editing_a_callee_is_noticed_and_editing_another_module_costs_nothing(library):
    assert call(library) == "2 False"
    (library / "unrelated.py").write_text("x = 1")
    assert call(library) == "2 True"
    (library / "callee.py").write_text(CALLEE.format(3))
    assert call(library) == "3 False"


def test_a_cache_that_cannot_be_made_is_done_without(library):
    (library.parent / "cache").write_text("a file is in the way")
    assert call(library) == "2 False"
    assert not list(library.rglob("*.nbi"))


def test_without_numba_the_functions_run_as_python(library):
    assert call(library, before="import sys; sys.modules['numba'] = None") == "2 False"


def test_old_folders_are_pruned_and_nothing_else_is(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    states = [f"topics-{'0' * 8}-{number:016}" for number in range(5)]
    other_part, long_unused = f"hmm-{'0' * 8}-{'0' * 16}", "f" * 16
    days = dict(zip(states[1:], range(1, 5), strict=True))
    days |= {other_part: 20, long_unused: 40, "somebody-else": 400}
    for name, age in days.items():
        (tmp_path / name).mkdir()
        then = (tmp_path / name).stat().st_mtime - age * 24 * 3600
        os.utime(tmp_path / name, (then, then))
    _machine_code.open_folder.__wrapped__(states[0])
    assert {path.name for path in tmp_path.iterdir()} == {*states[:3], other_part, "somebody-else"}


@pytest.mark.parametrize("decorator", [jit, lean, inlined, formula])
def test_a_function_needs_no_source_file(decorator):
    names = {"decorator": decorator, "jit": jit}
    exec("@decorator\ndef half(x): return x / 2\n@jit\ndef twice(x): return half(half(x))", names)
    assert (names["half"](x=3), names["twice"](3)) == (1.5, 0.75)


def test_a_function_of_numbas_own_can_call_the_librarys(rng):
    import numba

    assert numba.njit(lambda weights, rng: draw_index(weights, rng))(np.eye(3)[2], rng) == 2


def test_a_compiled_function_pickles_by_name():
    assert pickle.loads(pickle.dumps(draw_index)) is draw_index


@pytest.mark.parametrize("decorator", [lean, inlined])
@pytest.mark.parametrize(
    "body",
    [
        lambda x: np.zeros(3).sum(),
        lambda x: (2 * x)[0],
        lambda x: len([value for value in x]),  # noqa: C416
        lambda x: x.copy(),
        lambda x: x[1:],
    ],
)
def test_allocating_where_it_is_not_allowed_says_what_to_do(decorator, body):
    helper = decorator(body)
    for function in helper, jit(lambda x: helper(x)):
        with pytest.raises(TypeError, match="Decorate the function with @jit"):
            function(np.ones(2))


def test_other_errors_pass_through():
    @lean
    def refuse():
        raise ValueError("no")

    with pytest.raises(ValueError, match="^no$"):
        refuse()
    assert gc.isenabled()
