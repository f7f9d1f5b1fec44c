"""Progress on standard error: a bar on a terminal, a line now and then anywhere else."""

from __future__ import annotations

import math
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_SECONDS_BETWEEN_LINES = 5.0
_bar_in_use = threading.Lock()
_only_if_slow = False


def skip_quick_jobs() -> None:
    """From now on, off a terminal, says nothing of a job that ends before its first line."""
    global _only_if_slow
    _only_if_slow = True


class Progress:
    """Counts work done, from any thread. This base class shows nothing."""

    def advance(self, amount: float = 1, note: str | None = None) -> None:
        """Adds to the work done; `note` replaces the remark beside it."""


class Closing:
    """One unit of work, which is done when a gap has closed to `tol`. Its scale is logarithmic."""

    def __init__(self, progress: Progress, tol: float) -> None:
        self.progress, self.tol, self.widest, self.shown = progress, tol, tol, 0.0

    def show(self, gap: float) -> None:
        if not math.isfinite(gap):
            return
        self.widest = max(self.widest, gap)
        left = self.above(gap) / self.above(self.widest) if self.above(gap) else 0
        share = max(self.shown, 0.99 * (1 - left))
        self.progress.advance(share - self.shown, f"gap {gap:.2g}, down to {self.tol:g}")
        self.shown = share

    def above(self, gap: float) -> float:
        return math.log(max(gap, self.tol)) - math.log(self.tol)

    def finish(self, note: str | None = None) -> None:
        self.progress.advance(1 - self.shown, note)


class _Lines(Progress):
    def __init__(self, title: str, total: float | None) -> None:
        self.title, self.total, self.done, self.note = title, total, 0.0, ""
        self.due, self.lock = time.monotonic() + _SECONDS_BETWEEN_LINES, threading.Lock()
        self.shown = False

    def advance(self, amount: float = 1, note: str | None = None) -> None:
        with self.lock:
            self.done += amount
            self.note = self.note if note is None else note
            if time.monotonic() >= self.due:
                self.show()

    def show(self) -> None:
        share = f"{min(self.done / self.total, 1):.0%} " if self.total else ""
        print(f"{self.title}: {share}{self.note}".rstrip(), file=sys.stderr, flush=True)
        self.due, self.shown = time.monotonic() + _SECONDS_BETWEEN_LINES, True


class _Bar(Progress):
    def __init__(self, title: str, total: float | None) -> None:
        from rich import console, progress

        self.bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.fields[note]}", markup=False),
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self.task = self.bar.add_task(title, total=total, note="")

    def advance(self, amount: float = 1, note: str | None = None) -> None:
        self.bar.advance(self.task, amount)
        if note is not None:
            self.bar.update(self.task, note=note)


@contextmanager
def track(title: str, total: float | None, shown: bool) -> Iterator[Progress]:
    """Tracks `total` units of work, if known. While one job is shown, no other is."""
    if not (shown and _bar_in_use.acquire(blocking=False)):
        yield Progress()
        return
    try:
        if sys.stderr.isatty():
            bar = _Bar(title, total)
            with bar.bar:
                yield bar
        else:
            lines = _Lines(title, total)
            yield lines
            if lines.shown or not _only_if_slow:
                lines.show()
    finally:
        _bar_in_use.release()
