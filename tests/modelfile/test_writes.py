"""A write that fails or is stopped leaves the old file whole, and no other."""

import os
import resource
import signal
import sys
from contextlib import contextmanager

import pytest

import structk
from structk.cli import svm_predict, svm_scale, svm_train
from tests.libsvm.samples import write_samples

COMMANDS = [
    (svm_train, "-q two old"),
    (svm_predict, "two two.model old"),
    (svm_scale, "-s old two"),
]


@pytest.fixture(autouse=True)
def _nothing_changes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_samples(tmp_path)
    assert svm_train.main(["-q", "two"]) == 0
    (tmp_path / "old").write_text("as it was")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    yield
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.fixture
def model():
    return structk.SVC().fit([[0.0], [1.0]], ["a", "b"])


@contextmanager
def room_for(n_bytes):
    """The system refuses to write further into any file, as on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    # A module first imported meanwhile would leave its bytecode cut short.
    setting, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    resource.setrlimit(resource.RLIMIT_FSIZE, (n_bytes, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        sys.dont_write_bytecode = setting


def test_saving_to_a_full_disk(model):
    with pytest.raises(OSError, match="too large"), room_for(100):
        structk.save(model, "old")


@pytest.mark.parametrize(("command", "line"), COMMANDS)
def test_a_command_on_a_full_disk(command, line, capsys):
    with room_for(100):
        code = command.main(line.split())
    assert code == 1
    assert capsys.readouterr().err.endswith("old: File too large\n")


def test_ctrl_c_while_saving(model, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: signal.default_int_handler(signal.SIGINT, None))
    with pytest.raises(KeyboardInterrupt):
        structk.save(model, "old")


@pytest.mark.parametrize(("command", "line"), COMMANDS)
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_a_command_writes(command, line, number, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(number))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job's is off
    try:
        assert command.main(line.split()) == 128 + number
    finally:
        signal.signal(signal.SIGINT, previous)
