"""``pytest --quick``: the tests to run after each edit. None compiles or runs a long chain."""

import inspect
import os
import re

#: The files whose tests are quick as plain Python, but for those that the next two leave out.
FILES = re.compile(
    r"tests/(library/test_\w+|course/test_(book|results)|grading/test_(toolkit|intake))\.py"
)
SLOW_FIXTURES = {"catches_bug", "corpus", "other_process", "script", "released"}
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
        return not FILES.fullmatch(collection_path.relative_to(config.rootpath).as_posix()) or None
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
