from collections import Counter

import pytest
from structk.corpora import make_questions

from structk import datasets

CLASSES = {
    "splice": {"ei": 767, "ie": 765, "n": 1654},
    "mutag": {1: 125, -1: 63},
    "turkish": {"web": 1000, "wiki": 1000},
    "questions": dict.fromkeys(["person", "place", "time", "number", "thing"], 200),
}


@pytest.mark.parametrize("name", datasets.NAMES)
def test_classes(name):
    corpus = datasets.load(name)
    assert Counter(corpus.y.tolist()) == CLASSES[name]
    assert len(corpus.X) == len(corpus.y)


def test_splice_junctions_have_their_consensus_letters():
    corpus = datasets.load("splice")
    for label, start, letters in [("ei", 30, "GT"), ("ie", 28, "AG")]:
        sequences = [x for x, y in zip(corpus.X, corpus.y, strict=True) if y == label]
        assert sum(x.startswith(letters, start) for x in sequences) > 0.98 * len(sequences)


def test_mutag_is_whole():
    graphs = datasets.load("mutag").X
    assert sum(graph.number_of_nodes() for graph in graphs) == 3371
    assert sum(graph.number_of_edges() for graph in graphs) == 3721


def test_questions_are_what_their_script_generates():
    corpus = datasets.load("questions")
    assert list(zip(corpus.y, corpus.X, strict=True)) == list(make_questions.questions())


def test_the_corpora_stay_small():
    files = [file for file in datasets.path("splice").parent.iterdir() if file.is_file()]
    assert sum(file.stat().st_size for file in files) < 2_000_000


def test_an_unknown_name_lists_the_known():
    with pytest.raises(ValueError, match="mutag, questions, splice, turkish"):
        datasets.load("iris")
