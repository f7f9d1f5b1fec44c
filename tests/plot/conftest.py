import matplotlib as mpl
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

mpl.use("agg")


@pytest.fixture
def ax():
    return Figure((9, 5), layout="constrained").subplots()


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")
