"""Threads, memory limits and atomic writes."""

import os
import subprocess
import sys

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


@pytest.fixture(params=["as it is", "without unnamed files"])
def any_system(request, monkeypatch):
    if request.param == "without unnamed files":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)


@pytest.mark.usefixtures("any_system")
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


@pytest.mark.skipif(not hasattr(os, "O_TMPFILE"), reason="the system has no unnamed files")
def test_a_killed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "result"
    path.write_text("old")
    script = (
        "import os, sys; from structk.atomic import replacing\n"
        "with replacing(sys.argv[1]) as draft: draft.write_text('half'); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == -9
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"


@pytest.mark.usefixtures("any_system")
def test_a_write_keeps_the_mode_and_follows_a_link(tmp_path):
    plain, path, link = (tmp_path / name for name in ("plain", "result", "link"))
    plain.touch()
    with replacing(path) as draft:
        draft.write_text("old")
    assert path.stat().st_mode == plain.stat().st_mode
    path.chmod(0o600)
    link.symlink_to(path)
    with replacing(link) as draft:
        draft.write_text("new")
    assert link.is_symlink()
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)
    assert set(tmp_path.iterdir()) == {plain, path, link}


@pytest.mark.usefixtures("any_system")
def test_a_name_of_the_greatest_length_can_be_written(tmp_path):
    with replacing(path := tmp_path / ("\N{TROPICAL FISH}" * 63)) as draft:
        draft.write_text("whole")
    assert path.read_text() == "whole"
