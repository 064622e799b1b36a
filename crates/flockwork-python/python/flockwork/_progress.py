"""Showing how far a long call has come."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

Report: TypeAlias = Callable[[int, int], object]
Progress: TypeAlias = bool | Report


@contextmanager
def reporting(progress: Progress, unit: str) -> Iterator[Report]:
    """Gives a function to call with how many are done, and of how many."""
    if callable(progress):
        yield progress
    elif not progress:
        yield lambda done, total: None
    else:
        shown = -1

        def show(done: int, total: int) -> None:
            nonlocal shown
            if (percent := 100 * done // max(total, 1)) != shown:
                print(f"\r{done}/{total} {unit}, {percent}%", end="", file=sys.stderr, flush=True)
                shown = percent

        try:
            yield show
        finally:
            print(file=sys.stderr)
