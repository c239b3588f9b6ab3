"""``pytest --quick``: the tests to run after each edit. None compiles or runs a long chain."""

import inspect
import os
import re

#: The files that are quick as plain Python. Of the larger models, ``estimators`` fits each once.
NAMES = """
    api book results intake toolkit
    imports released estimators cache_model coin components datasets diagnostics dirichlet
    dirichlet_process finite_mixture fitting franchise harness hmm language_models metropolis
    restaurant sticks text unigram vocabulary
"""
FILES = {f"test_{name}.py" for name in NAMES.split()}
#: In them, a test is left out if it is marked slow, or has one of these arguments or calls.
SLOW_FIXTURES = {"catches_bug", "corpus", "other_process", "script"}
SLOW_CALLS = re.compile(r"assert_matches_exact|assert_geweke")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="run only quick tests, uncompiled")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left out by --quick")
    if config.getoption("quick"):
        os.environ["NUMBA_DISABLE_JIT"] = "1"
        config.args = [path for path in config.args if path not in ("npb_lib", "README.md")]


def pytest_ignore_collect(collection_path, config):
    if config.getoption("quick") and collection_path.is_file():
        return None if collection_path.name in FILES else True
    return None


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        config.hook.pytest_deselected(items=list(filter(is_slow, items)))
        items[:] = [item for item in items if not is_slow(item)]


def is_slow(item):
    return (
        item.get_closest_marker("slow")
        or SLOW_FIXTURES & set(item.fixturenames)
        or (hasattr(item, "function") and SLOW_CALLS.search(inspect.getsource(item.function)))
    )
