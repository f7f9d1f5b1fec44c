import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

from structk import SVC
from structk.explain import attribute
from structk.kernels import Spectrum, Subtree, WeisfeilerLehman
from structk.plot import pages
from tests.plot.drawn import texts_in

# A broken formula, a sound one, an escaped dollar, and a name that legends would hide.
AWKWARD = [r"$\oops{$", "$x^2$", r"\$5", "_hidden"]


@pytest.fixture
def svg(tmp_path):
    return tmp_path / "page.svg"


def test_classes_stay_text_in_a_matrix_and_its_map(svg):
    pages.matrix(svg, np.eye(5), [*AWKWARD, "a\tb\x1b"], title="$a$ and $b$")
    found = texts_in(svg)
    assert [found.count(name) for name in [*AWKWARD, r"a\tb\x1b", "$a$ and $b$"]] == [3] * 5 + [1]


def test_two_collections_of_one_size_have_no_map(svg):
    pages.matrix(svg, np.eye(2), ["p", "q"], square=False)
    assert texts_in(svg).count("p") == 1


def test_names_stay_text_in_curves(svg):
    tried = dict.fromkeys(AWKWARD, ([1, 10], [[0.5, 0.6], [0.7, 0.8]]))
    pages.search(svg, tried, scoring="$f$", y=AWKWARD, scores=np.eye(4), classes=AWKWARD)
    expected = {f"{name}{end}" for name in AWKWARD for end in ["", ": AUROC 1.000", ": AP 1.000"]}
    assert expected | {"held-out $f$"} <= set(texts_in(svg))


def test_ids_tokens_and_nodes_stay_text(svg):
    graph = nx.path_graph(4)
    nx.set_node_attributes(graph, dict(enumerate(AWKWARD)), "label")
    cases = [
        (Spectrum(1), AWKWARD, ["z"]),
        (Subtree(), f"(S {' '.join(AWKWARD)})", "(S z)"),
        (WeisfeilerLehman(), graph, graph.subgraph([0])),
    ]
    shares = [attribute(SVC(kernel).fit([x, other], [1, 0]), x) for kernel, x, other in cases]
    pages.attributions(svg, [("$id$", own) for own in shares])
    assert [texts_in(svg).count(name) for name in [*AWKWARD, "$id$"]] == [3] * 5


def test_features_and_targets_stay_text(svg):
    pages.features(svg, {"$t$": [(name, 1.0) for name in AWKWARD], "none": []})
    assert {*AWKWARD, "$t$", "none"} <= set(texts_in(svg))


@pytest.mark.parametrize(
    ("name", "start"), [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF"), ("a.svg", b"<?xml")]
)
def test_the_name_gives_the_format_and_the_bytes_repeat(name, start, tmp_path):
    written = set()
    for _ in range(2):
        pages.features(tmp_path / name, {"x": [("a", 1.0)]})
        written.add((tmp_path / name).read_bytes())
    assert [content[: len(start)] for content in written] == [start]


def test_a_failure_leaves_the_old_file(svg, monkeypatch):
    def fail(figure, path, **options):
        path.write_text("half")
        raise OSError("the disk is full")

    svg.write_text("old")
    monkeypatch.setattr(pages.Figure, "savefig", fail)
    with pytest.raises(OSError, match="full"):
        pages.matrix(svg, np.eye(2))
    assert [path.read_text() for path in svg.parent.iterdir()] == ["old"]
    with pytest.raises(ValueError, match=r"\.png, \.svg, \.pdf"):
        pages.check("picture.doc")


def test_the_missing_extra_is_named_and_pyplot_never_needed(svg):
    script = f"""
import sys
sys.modules["matplotlib"] = None
try:
    import structk.plot
except ImportError as error:
    print(error)
del sys.modules["matplotlib"]
from structk.plot import pages
pages.matrix({str(svg)!r}, [[1, 0], [0, 1]])
print("matplotlib.pyplot" in sys.modules)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.startswith("plotting needs matplotlib; install structk with its plot extra")
    assert done.stdout.endswith("\nFalse\n")
