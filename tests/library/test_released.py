"""Programs that follow the documents of version 0.1.0 keep working."""

import importlib
import inspect
import pkgutil
import tomllib
from pathlib import Path

import pytest

RELEASED = tomllib.loads(Path(__file__).with_name("released.toml").read_text("utf-8"))


@pytest.mark.parametrize(("module", "names"), RELEASED["imports"].items(), ids=RELEASED["imports"])
def test_a_released_import_works_from_its_real_home(module, names):
    home = importlib.import_module(module)
    assert home.__name__ == module
    for name in names:
        value = getattr(home, name)
        if callable(value):
            assert f"{value.__module__}.".startswith(f"{module}."), f"{name} is an alias"
            assert value.__name__ == name


@pytest.mark.parametrize(("name", "then"), RELEASED["arguments"].items(), ids=RELEASED["arguments"])
def test_an_estimator_keeps_its_arguments(name, then):
    now = inspect.signature(pkgutil.resolve_name(name))
    positional, by_keyword = then[: then.index("*")], then[then.index("*") + 1 :]
    bound = now.bind(*positional, **{argument: argument for argument in by_keyword})
    assert list(bound.arguments) == list(bound.arguments.values())
