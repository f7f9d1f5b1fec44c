"""Default kernels, and what a model remembers of how its data was read."""

import json
from dataclasses import fields
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import structk
from structk.cli.options import Reading
from structk.io.options import Options
from structk.kernels import GraphHopper, parse
from tests.cli.conftest import random_dna, write_fasta


def test_every_option_of_read_has_a_flag():
    flags = {field.name for field in fields(Reading)}
    assert {field.name for field in fields(Options)} - flags == {"numeric", "errors"}


@pytest.mark.parametrize(
    ("corpus", "kernel"),
    [
        ("splice", "WeightedDegree(alphabet='dna')"),
        ("questions", "SubsetTree()"),
        ("mutag", "WeisfeilerLehman(edge_label='label')"),
    ],
)
def test_default_kernels_of_the_corpora(run, corpus, kernel):
    assert parse(run(f"info corpus:{corpus}").fact("Default kernel")) == parse(kernel)


@pytest.mark.parametrize(
    ("sequences", "kernel"),
    [
        (random_dna(200, 0), "GappedKmer()"),
        (random_dna(3, 0, length=5000), "Spectrum(k=8, alphabet='dna')"),
        (
            ["MKVLAAGIVGLLLAQWERTYHPSDFCNMKVLAAG", "MSDNEEFHIKPQRSTVWYACDGLLLAQWERTYHPS"],
            "Mismatch(alphabet='protein')",
        ),
    ],
)
def test_default_kernels_of_sequences(run, sequences, kernel):
    write_fasta("s.fa", sequences)
    assert parse(run("info s.fa").fact("Default kernel")) == parse(kernel)


def test_the_default_for_smiles_tells_benzene_from_cyclohexane(run):
    pytest.importorskip("rdkit")
    Path("m.csv").write_text("smiles,label\nc1ccccc1,a\nC1CCCCC1,b\nC1=CC=CC=C1,a\n")
    run("gram m.csv -o K.npy")
    assert np.load("K.npy")[0, 1] < 0.9
    assert np.load("K.npy")[0, 2] == pytest.approx(1)


def write_graphs(name, seed, shift):
    """The class shows in an attribute that is tiny beside another."""
    rng, graphs = np.random.default_rng(seed), []
    for i in range(30):
        graphs.append(graph := nx.path_graph(4))
        graph.graph["label"] = "ab"[i % 2]
        for node in graph:
            graph.nodes[node]["attributes"] = [rng.normal(shift, 1000), rng.normal(i % 2, 0.1)]
    lines = [json.dumps(nx.node_link_data(graph, edges="edges")) for graph in graphs]
    Path(name).write_text("\n".join(lines))
    return graphs


def test_attributes_are_standardised_as_in_training(run):
    train, test = write_graphs("train.jsonl", 0, 0), write_graphs("test.jsonl", 1, 500)
    values = np.array([v for graph in train for _, v in graph.nodes(data="attributes")])
    for graph in train + test:
        for _, node in graph.nodes(data=True):
            node["attributes"] = (node["attributes"] - values.mean(0)) / values.std(0)
    run("gram test.jsonl --against train.jsonl -o K.npy")
    np.testing.assert_allclose(np.load("K.npy"), GraphHopper()(test, train), atol=1e-9)

    assert run("train train.jsonl -o m -C 1").fact("Standardised") == "attributes"
    expected = structk.SVC(GraphHopper()).fit(train, ["a", "b"] * 15).decision_function(test)
    np.testing.assert_allclose(run("predict m test.jsonl").column("score:b"), expected, atol=1e-3)
    assert run("predict m test.jsonl --json").json["accuracy"] == 1
    with pytest.warns(UserWarning, match="standardised"):
        structk.load("m")
    run("train train.jsonl -o m -C 1 --no-standardize")
    assert run("predict m test.jsonl --json").json["accuracy"] < 0.8


@pytest.fixture
def views(run):
    rows = [
        f"{'ab'[i % 2]}\t(S (N {'xy'[i % 2]}) (V v{i}))\t{sequence}\n"
        for i, sequence in enumerate(random_dna(30, 0))
    ]
    Path("t.tsv").write_text("kind\tsyntax\tbases\n" + "".join(rows))


def test_records(run, fails, views):
    kernel = parse(run("train t.tsv --label kind -o m").fact("Kernel"))
    assert kernel == parse("Field('syntax', SubsetTree()) + Field('bases', GappedKmer())")
    assert run("predict m t.tsv --json").json["accuracy"] == 1
    assert "Field(NAME, SubsetTree())" in fails("cv t.tsv --label kind --kernel 'SubsetTree()'")
    message = fails("cv t.tsv --label kind --kernel \"Field('tree', SubsetTree())\"")
    assert "t.tsv, line 2" in message
    assert "'syntax', 'bases'" in message


def test_a_model_finds_its_columns_again(run, views):
    run("train t.tsv --label kind --column bases -o m -C 10")
    expected = run("predict m t.tsv")
    assert "100.00%" in expected.err
    cells = [line.split("\t") for line in Path("t.tsv").read_text().splitlines()]
    Path("unlabelled.tsv").write_text("".join(f"{c[2]}\t{c[1]}\n" for c in cells))
    write_fasta("s.fa", [c[2] for c in cells[1:]])
    for name in "unlabelled.tsv", "s.fa":
        result = run(f"predict m {name}")
        np.testing.assert_array_equal(result.column("score:b"), expected.column("score:b"))
        assert result.err == ""


def test_pairs(run):
    lines = [f"{(-1) ** i} |BT| (S (N {'xy'[i % 2]})) |BT| (S (N z{i})) |ET|\n" for i in range(20)]
    Path("pairs.dat").write_text("".join(lines))
    assert run("train pairs.dat --pairs -o m").fact("Kernel") == "PairSum(SubsetTree())"
    assert run("predict m pairs.dat --json").json["accuracy"] == 1


def test_embeddings_are_saved_with_the_model(run):
    Path("vectors.txt").write_text("cat 1 0\nkitten 0.9 0.1\ncar 0 1\nlorry 0.1 0.9\n")
    Path("train.tsv").write_text("animal\t(S (N cat))\nthing\t(S (N car))\n")
    Path("test.tsv").write_text("animal\t(S (N kitten))\nthing\t(S (N lorry))\n")
    run("train train.tsv -o m -C 10 --kernel \"SmoothedPartialTree(embeddings='vectors.txt')\"")
    Path("vectors.txt").unlink()
    assert run("predict m test.tsv --json").json["accuracy"] == 1


def test_an_ambiguous_table_names_the_flag_that_settles_it(run, fails):
    Path("t.csv").write_text("".join(f"{'ab'[i % 2]},{'xyz'[i % 3]},ACGTACGT\n" for i in range(12)))
    message = fails("info t.csv")
    assert "--label " in message
    assert "--no-label" in message
    assert run("info t.csv --label 2 --column 3").fact("Classes") == "x (4), y (4), z (4)"
