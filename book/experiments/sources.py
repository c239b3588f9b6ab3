"""List the results files whose sources have changed: ``python -m book.experiments.sources``.

A results file maps each of the project's modules that its run loaded to a fingerprint.
"""

import ast
import hashlib
import json
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
RESULTS = ROOT / "book" / "results"


def fingerprint(source: str) -> str:
    """Return a digest of some code that ignores its layout, comments and docstrings."""
    return hashlib.sha256(ascii(_outline(ast.parse(source))).encode()).hexdigest()[:12]


def _outline(node: Any) -> Any:
    """Unlike ``ast.dump``, this leaves out empty fields, to which new Pythons add."""
    if isinstance(node, list):
        return [_outline(child) for child in node if not _is_docstring(child)]
    if not isinstance(node, ast.AST):
        return node
    fields = {name: _outline(value) for name, value in ast.iter_fields(node)}
    return type(node).__name__, {k: v for k, v in fields.items() if v is not None and v != []}


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def read_sources(root: Path = ROOT) -> dict[str, str]:
    """Return the text of each module on which a result may depend, by its path."""
    paths = [*root.glob("npb_lib/**/*.py"), *root.glob("book/experiments/*.py")]
    paths = sorted(set(paths) - {root / f"book/experiments/{n}.py" for n in ("harness", "sources")})
    return {path.relative_to(root).as_posix(): path.read_text("utf-8") for path in paths}


def fingerprint_loaded(sources: dict[str, str]) -> dict[str, str]:
    """Return the fingerprints of those of ``sources`` that this process has loaded."""
    files = (vars(module).get("__file__") for module in list(sys.modules.values()) if module)
    loaded = {Path(file).resolve() for file in files if file}
    return {path: fingerprint(text) for path, text in sources.items() if ROOT / path in loaded}


def stale_results(root: Path = ROOT) -> dict[str, list[str]]:
    """Return, for each stale results file, its sources that have changed or gone."""
    present = {path: fingerprint(text) for path, text in read_sources(root).items()}
    stale = {}
    for file in sorted(root.glob("book/results/*.json")):
        recorded = json.loads(file.read_text("utf-8")).get("sources", {"(not recorded)": ""})
        if changed := [path for path, was in recorded.items() if present.get(path) != was]:
            stale[file.stem] = changed
    return stale


def main() -> int:
    stale = stale_results()
    for name, changed in stale.items():
        more = f" and {len(changed) - 3} more" * (len(changed) > 3)
        print(f"{name}: {', '.join(changed[:3])}{more}")
    print(f"{len(stale)} stale." + " Renew one with python -m book.experiments.NAME" * bool(stale))
    return int(bool(stale))


if __name__ == "__main__":
    sys.exit(main())
