import io

import numpy as np
import pytest

from structk import DataError, read

LABELS = ["pos", "neg", "pos"]
TREES = ["(S (N a) (, ,) (N b))", '(S (: ;) (, ,) (`` "))', "(S (N c))"]
DNA = ["ACGTA", "GGCCA", "TTGACAGT"]


@pytest.mark.parametrize("items", [TREES, DNA], ids=["trees", "dna"])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{label} {item}"),
        ("", "{item}   {label}\t"),
        ("", "s{i} {label} {item}"),
        ("label text\n", "  {label} {item}"),
        ("", "{label},{item}"),
        ("", "{item};{label}"),
        ("", "{item} , {label}"),
        ("| label | text |\n|:---|---|\n", "| {label} | {item} |"),
    ],
)
def test_unquoted_items_are_kept_whole(parse, items, header, row):
    pairs = enumerate(zip(LABELS, items, strict=True))
    data = parse(header + "".join(row.format(i=i, label=y, item=x) + "\n" for i, (y, x) in pairs))
    assert (data.X, data.y.tolist()) == (items, LABELS)


def test_trees_under_a_header_are_not_split_at_their_commas(parse):
    assert parse("\n".join(["tree", *TREES])).X == TREES


def test_what_numpy_and_r_write(parse):
    np.savetxt(file := io.StringIO(), [[1.5, -2, 1], [3, 0.25, 0]])
    data = parse(file.getvalue(), label=3, numeric=True)
    assert (data.X.tolist(), data.y.tolist()) == ([[1.5, -2], [3, 0.25]], [1, 0])
    data = parse('"x1" "x2" "class"\n"1" 1.5 2 "a (b)"\n"2" 3 4 "c ""d"""\n')
    assert (data.X.tolist(), data.y.tolist()) == ([[1.5, 2], [3, 4]], ["a (b)", 'c "d"'])


def test_numbers_may_be_tokens(parse):
    assert parse("1 5 3\n2 5 4\n", tokens=True).X == [["1", "5", "3"], ["2", "5", "4"]]


@pytest.mark.parametrize(
    "labels", [["1", "0", "1"], ["__label__a"] * 3, ["NUM:dist", "HUM:gr", "HUM:gr"]]
)
def test_a_label_and_a_sentence(write, labels):
    texts = ["a fine , warm film", "dull , long , and loud", "it is what it is"]
    lines = [f"{label} {text}" for label, text in zip(labels, texts, strict=True)]
    data = read(write("\n".join(lines)))
    assert (data.X, data.y.tolist()) == (texts, labels)


def test_a_number_that_starts_a_text_stays_in_it(write):
    texts = ["2 cups of flour", "1 egg", "2 spoons of brown sugar"]
    assert texts == read({"cake": write("\n".join(texts))}).X
    assert texts == read(write("".join(f"{text},a\n" for text in texts))).X


@pytest.mark.parametrize("text", ["I cant go\n", "ACGTACGTAC GTACGTACGT\nACGTACGTAA GTACGTACGA\n"])
def test_other_lines_with_spaces_are_items(parse, text):
    assert text.splitlines() == parse(text).X


def test_a_damaged_row_between_spaces(parse):
    with pytest.raises(DataError, match="line 3: expected 2 cells, but found 3"):
        parse("a ACGT\nb GGCC\na ACGT x\nb GGCC\na ACGT\n")
