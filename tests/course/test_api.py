"""The API pages show what is for students, with one description for each parameter."""

import importlib
import inspect
import re

import pytest

from tests.course.test_book import BOOK

SHOWN = [
    module
    for page in sorted(BOOK.glob("api/*.md"))
    for module in re.findall(r"automodule:: (\S+)", page.read_text("utf-8"))
]
PARAMETERS = re.compile(r"^Parameters\n-+\n(.*?)(?=\n\n\S|\Z)", re.M | re.S)


def documented(name):
    """Yield the functions, classes and methods that a module's page shows."""
    module = importlib.import_module(name)
    own = [key for key, value in vars(module).items() if getattr(value, "__module__", 0) == name]
    for key in getattr(module, "__all__", own):
        if callable(value := getattr(module, key)) and not key.startswith("_"):
            yield value
            members = vars(value).items() if inspect.isclass(value) else ()
            yield from (m for k, m in members if inspect.isfunction(m) and not k.startswith("_"))


def test_no_page_shows_a_private_module():
    assert [module for module in SHOWN if "._" in module] == []


@pytest.mark.parametrize("module", SHOWN)
def test_a_list_of_parameters_describes_each_one_by_itself(module):
    for value in documented(module):
        if section := PARAMETERS.search(inspect.getdoc(value) or ""):
            described = [line.split(" :")[0] for line in re.findall(r"^\S.*", section[1], re.M)]
            arguments = set(inspect.signature(value).parameters) - {"self", "y"}
            assert sorted(set(described) - {"y"}) == sorted(arguments), value.__qualname__
