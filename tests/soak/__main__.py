"""Run fault schedules: `python -m tests.soak [COUNT] [--first SEED]`. A failed one keeps its folder and its log."""

import argparse
import importlib
import os
import pkgutil
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import arx_engine
from tests.soak.schedule import Schedule


def main():
    # A redaction also goes through the drafts of whoever runs it.
    os.environ["XDG_STATE_HOME"] = os.devnull
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=1000)
    parser.add_argument("--first", type=int, default=0, help="the first schedule's seed")
    options = parser.parse_args()
    os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    import_ahead()
    counts, failed = Counter(), 0
    for seed in range(options.first, options.first + options.count):
        folder = Path(tempfile.mkdtemp(prefix=f"arx-soak-{seed}-"))
        (folder / "project").mkdir()
        schedule = Schedule(seed, folder / "project")
        try:
            schedule.run()
        except AssertionError as error:
            failed += 1
            (folder / "log.txt").write_text("\n".join(map(str, [*schedule.log, error])), encoding="utf-8")
            print(f"seed {seed}: {str(error)[:300]}; see {folder}", flush=True)
        else:
            shutil.rmtree(folder)
        counts += schedule.counts
    del counts["done"]
    print(", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in sorted(counts.items())))
    print(f"{options.count - failed} passed, {failed} failed")
    sys.exit(1 if failed else 0)


def import_ahead():
    """Otherwise each forked worker would spend its short life importing."""
    importlib.import_module("watchfiles")
    for package in ("cache", "search", "storage", "text", "write"):
        for module in pkgutil.iter_modules([f"{arx_engine.__path__[0]}/{package}"]):
            importlib.import_module(f"arx_engine.{package}.{module.name}")


if __name__ == "__main__":
    main()
