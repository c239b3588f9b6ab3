"""A course of two tiny chapters, for playing whole terms quickly.

Only the engine is a stand-in. An answer states how many halves of its points it earns.
"""

import json
import re
import sys
from types import SimpleNamespace

from autograder import chapters, notebooks
from autograder.classroom import naming
from autograder.results import CriterionResult, ExerciseResult, Failure

ONE, TWO = "01-first", "02-second"
HELD = "held"


class SmallCourse:
    def __init__(self, folder, monkeypatch):
        self.folder, self.monkeypatch = folder, monkeypatch
        self.points = {ONE: {"add": 2, "subtract": 4}, TWO: {"double": 6, "halve": 2}}
        folder.mkdir()
        monkeypatch.setattr(chapters, "SOLUTIONS", folder)
        monkeypatch.setattr(notebooks, "_pointer", lambda chapter, name: "")  # into the book
        monkeypatch.setattr("autograder.classroom.workers.grade", self.grade)
        monkeypatch.setattr("autograder.classroom.release.write_handout", lambda course: None)
        self.install()

    def install(self):
        """Make ``self.points`` the installed version."""
        for chapter, points in self.points.items():
            body = "    # BEGIN SOLUTION\n    return {}\n    # END SOLUTION"
            cells = [
                f'def {e}():\n{body.format(n)}\n\n# %%\ncheck("{e}")' for e, n in points.items()
            ]
            text = "# %% [markdown]\n# # A chapter\n\n" + "".join(f"# %%\n{c}\n\n" for c in cells)
            (self.folder / f"{chapter}.py").write_text(text)
            listed = [SimpleNamespace(name=name, points=most) for name, most in points.items()]
            module = SimpleNamespace(EXERCISES=listed, __spec__=None)
            self.monkeypatch.setitem(sys.modules, chapters.checks_package(chapter), module)
        forget()

    def grade(self, job):
        stated = answers_in(" ".join(cell.source for cell in job.cells))
        results = []
        for name, most in self.points[job.chapter].items():
            answer = stated.get(name, "0")
            halves = 0 if answer == HELD else int(answer[0])
            failures = [None if half < halves else Failure("Wrong.", "call") for half in range(2)]
            criteria = [CriterionResult("Half", most // 2, failure) for failure in failures]
            held = "It needs a newer Python." * (answer == HELD)
            results.append(ExerciseResult(name, criteria, held=held))
        return results


def answers_in(text):
    return dict(re.findall(r"def (\w+)\(\): return '(\w+)'", text))


def forget():
    """Drop all that is cached about the installed chapters."""
    for module in (chapters, notebooks, naming):
        for value in vars(module).values():
            getattr(value, "cache_clear", bool)()


def hand_in(path, chapter, **answers):
    """Save a notebook. An answer is "0", "1", "2" or HELD, and "1b" is another that earns "1"."""
    sources = [f'checker("{chapter}")']
    sources += [f"def {name}(): return '{answer}'" for name, answer in sorted(answers.items())]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"cells": [{"cell_type": "code", "source": s} for s in sources]}))
    return path
