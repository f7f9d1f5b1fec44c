"""Threads, memory limits and atomic writes."""

import os

import pytest

from structk.atomic import replacing
from structk.memory import memory_limit
from structk.threads import count_threads


def test_thread_counts(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert [count_threads(n) for n in (None, -1, -2, 20)] == [3, 8, 7, 20]
    monkeypatch.setenv("OMP_NUM_THREADS", "")
    assert count_threads(None) == 8


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": "5000"}),
        ("3:cpu:/a\n4:memory:/a", {"memory/memory.limit_in_bytes": "5000"}),
    ],
)
def test_the_memory_limit_respects_containers(tmp_path, groups, files):
    texts = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    assert memory_limit(tmp_path) > 5000
    for name, text in {"proc/self/cgroup": groups, **texts}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert memory_limit(tmp_path) == 5000


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "result"
    with replacing(path) as draft:
        draft.write_text("old")

    def interrupted():
        with replacing(path) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"
