"""What every learner should do, whatever it learns."""

import os
import pickle
import signal
import threading
import time

import numpy as np
import pytest
from sklearn.base import clone

import structk


def check_copies(model, fit, answer, folder):
    """A saved, a pickled and a cloned and refitted model all answer as the fitted one does."""
    expected = answer(model)
    structk.save(model, folder / "model")
    for copy in (
        structk.load(folder / "model"),
        pickle.loads(pickle.dumps(model)),
        fit(clone(model)),
    ):
        np.testing.assert_array_equal(answer(copy), expected)


def check_ctrl_c(long_job):
    """The job, which takes many seconds, stops soon after SIGINT and leaves no thread."""
    threads, start = threading.active_count(), time.monotonic()
    timer = threading.Timer(0.4, os.kill, [os.getpid(), signal.SIGINT])
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            long_job()
    finally:
        timer.cancel()
        timer.join()
    assert time.monotonic() - start < 5
    assert threading.active_count() == threads
