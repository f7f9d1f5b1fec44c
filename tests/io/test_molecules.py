import io
import sys

import pytest

from structk import DataError, read

Chem = pytest.importorskip("rdkit.Chem")

SMILES = ["c1ccccc1", "C1CCCCC1", "[H]OC(C)=O", "CCO"]
SUMMARIES = [
    ("CCCCCC", ["AROMATIC"] * 6),
    ("CCCCCC", ["SINGLE"] * 6),
    ("CCOO", ["DOUBLE", "SINGLE", "SINGLE"]),
    ("CCO", ["SINGLE"] * 2),
]


def summaries(graphs):
    return [
        (
            "".join(sorted(label for _, label in graph.nodes(data="label"))),
            sorted(label for *_, label in graph.edges(data="label")),
        )
        for graph in graphs
    ]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("SMILES,active\n", "{0},{1}\n"),
        ("", "{1}\t{0}\n"),
        ("", "{0} {1}\n"),
        ("mol;class\n", "{0};{1}\n"),
        ("name,smiles,label,weight\n", "m{2},{0},{1},7.{2}\n"),
    ],
)
def test_smiles_are_molecules_however_the_table_is_laid_out(parse, header, row):
    data = parse(header + "".join(row.format(s, i % 2, i) for i, s in enumerate(SMILES)))
    assert (summaries(data.X), data.y.tolist()) == (SUMMARIES, ["0", "1", "0", "1"])


def test_the_structure_can_be_stated(parse):
    assert parse("smiles\nC1=CC=CC=C1\n", structure="sequence").X == ["C1=CC=CC=C1"]
    assert summaries(parse("C1=CC=CC=C1\nCCO\n", structure="molecule").X) == SUMMARIES[::3]
    assert parse("a\tC1\nb\tS2\na\tno\n")._kind == "sequence"


@pytest.mark.parametrize(
    ("bad", "problem"),
    [
        ("C1CC", "doesn't parse"),
        ("CC O", "doesn't parse"),
        ("", "doesn't parse"),
        ("C(C)(C)(C)(C)C", "no possible molecule"),
        ("C" * 2001, "limit is 2,000 atoms"),
    ],
    ids=range(5),
)
def test_a_bad_molecule_is_reported_with_its_line(parse, capfd, bad, problem):
    with pytest.raises(DataError, match=f"line 3: .*{problem}"):
        parse(f"smiles,label\nCCO,a\n{bad},b\n")
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("newer", [False, True])
def test_sdf(parse, newer):
    file = io.StringIO()
    with Chem.SDWriter(file) as writer:
        writer.SetForceV3000(newer)
        for i, smiles in enumerate(SMILES):
            molecule = Chem.AddHs(Chem.MolFromSmiles(smiles))
            molecule.SetProp("_Name", f"m{i}" * (i % 2))
            molecule.SetProp("logP", f"{i}.5")
            writer.write(molecule)
    data = parse(file.getvalue().replace("$$$$\n", "$$$$\n\n"), label="logP", numeric=True)
    assert (summaries(data.X), data.y.tolist()) == (SUMMARIES, [0.5, 1.5, 2.5, 3.5])
    assert data.ids == ["1", "m1", "3", "m3"]
    with pytest.raises(DataError, match=r"line 1: label='pKa' names no property.*'logP'"):
        parse(file.getvalue(), label="pKa")


def test_without_rdkit_the_extra_is_named(monkeypatch, parse):
    monkeypatch.setitem(sys.modules, "rdkit", None)
    with pytest.raises(DataError, match=r"chem extra"):
        parse("smiles\nCCO\n")


def test_a_smi_file_with_names_or_columns(parse):
    names = ["benzene", "cyclohexane", "acetic acid", "ethanol"]
    data = parse("".join(map("{} {}\t\n".format, SMILES, names)))
    assert (summaries(data.X), data.ids, data.y) == (SUMMARIES, names, None)
    data = parse("".join(f"{s} m{i} {i % 2}\n" for i, s in enumerate(SMILES)))
    assert (summaries(data.X), data.y.tolist()) == (SUMMARIES, ["0", "1", "0", "1"])


def test_mol_files_joined_end_to_end_lose_no_molecule(parse):
    blocks = [Chem.MolToMolBlock(Chem.MolFromSmiles(smiles)) for smiles in SMILES]
    with pytest.raises(DataError, match="holds several molecules"):
        parse("".join(blocks))
    assert summaries(parse("$$$$\n".join([*blocks, "# the end\n"])).X) == SUMMARIES


@pytest.mark.parametrize("name", ["{}", "salt {}", "1,2-di{}ol", "a long name of the salt {}"])
@pytest.mark.parametrize("gap", " \t")
def test_names_are_ids_and_not_classes(parse, name, gap):
    names = [name.format(7 * i) for i in range(24)]
    if name != "{}":
        names[1], names[-1] = "water", names[0]  # Real names differ in length, and may repeat.
    data = parse("".join(f"{SMILES[i % 4]}{gap}{name}\n" for i, name in enumerate(names)))
    assert (summaries(data.X), data.ids, data.y) == (SUMMARIES * 6, names, None)


def test_smiles_in_memory():
    data = read(io.StringIO("\n".join(SMILES)), structure="molecule", header=False)
    assert summaries(data.X) == SUMMARIES
