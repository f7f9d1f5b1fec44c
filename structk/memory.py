"""How much memory this process may use."""

from __future__ import annotations

import os
from pathlib import Path


def memory_limit(root: Path = Path("/")) -> int:
    """The machine's memory in bytes, or the limit of the process's control groups if lower."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        folder, name = ("memory", "memory.limit_in_bytes") if controllers else ("", "memory.max")
        path = Path(group.lstrip("/"))
        for ancestor in (path, *path.parents):
            limit = _read(root / "sys/fs/cgroup" / folder / ancestor / name)
            if limit.isdecimal():
                limits.append(int(limit))
    return min(limits)


def _read(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""
