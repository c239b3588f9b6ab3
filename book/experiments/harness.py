"""What every published experiment shares: its command line and its results file."""

import argparse
import inspect
import json
import os
import platform
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cpuinfo

from book.experiments.sources import RESULTS, fingerprint_loaded, read_sources


def run(experiment: Callable[[bool], dict[str, Any]]) -> None:
    """Run ``experiment(quick)``, and write what it returns to ``book/results/<script>.json``.

    The experiment returns its seeds and settings along with its figures. CPU time, hardware and
    sources are added here. A quick run is a small trial of the same code, and only prints.
    """
    parser = argparse.ArgumentParser(description=inspect.getdoc(inspect.getmodule(experiment)))
    parser.add_argument("--quick", action="store_true", help="a small trial that writes no file")
    quick = parser.parse_args().quick
    sources = read_sources()  # now, since they may be edited while the experiment runs
    started = time.process_time()
    results = experiment(quick)
    results["cpu_seconds"] = round(time.process_time() - started, 1)
    if not quick:
        results["hardware"] = hardware()
        results["sources"] = fingerprint_loaded(sources)
    text = json.dumps(results, indent=1, ensure_ascii=False, allow_nan=False) + "\n"
    if quick:
        print(text)
    else:
        (RESULTS / f"{Path(inspect.getfile(experiment)).stem}.json").write_text(text, "utf-8")


def hardware() -> str:
    """Describe this computer."""
    processor = cpuinfo.get_cpu_info()["brand_raw"]
    return f"{processor}, {os.cpu_count()} cores, Python {platform.python_version()}"
