import pytest

from structk import DataError, read


def test_records_as_they_come(parse):
    data = parse("; old style\n>a first\nacgt\nNN*\n\n>empty\n>a\n;note\n 1 AC GT\n11 tt\n>\nA-C")
    assert data.X == ["ACGTNN*", "", "ACGTTT", "A-C"]
    assert data.ids == ["a", "empty", "a", "4"]
    assert data.y is None
    assert data._where(2).endswith("line 7")


def test_a_header_run_into_a_sequence_is_not_read_as_letters(parse):
    text = ">a\nACGT>b\nGG\n>c\nTT\n"
    with pytest.raises(DataError, match="line 2: '>' can't be part"):
        parse(text)
    with pytest.warns(UserWarning, match="skipped 1 bad record, at line 2"):
        assert parse(text, errors="skip").X == ["TT"]


def test_real_files_agree_with_biopython(data):
    import gzip

    from Bio import SeqIO

    path = data / "sequences/ctcf.train.neg.fa.gz"
    with gzip.open(path, "rt") as file:
        records = list(SeqIO.parse(file, "fasta"))
    ours = read(path)
    assert [str(record.seq).upper() for record in records] == ours.X
    assert ours.ids == [record.id for record in records]


HEADED = ">s1|chr1 class=a|b 0.5\nAC\n>s2|chr2 class=c 2\nGT\n"


def test_labels_ids_and_groups_from_headers(parse):
    data = parse(HEADED, label="class", id=1, group="2")
    assert (data.y.tolist(), data.ids) == (["a", "c"], ["s1", "s2"])
    assert data.groups.tolist() == ["chr1", "chr2"]
    assert parse(HEADED, label=r"(\S+)$", numeric=True).y.tolist() == [0.5, 2]
    with pytest.raises(DataError, match="line 3: label=5 finds nothing in the header"):
        parse(HEADED, label=5)
    with pytest.raises(ValueError, match="not a regular expression"):
        parse(HEADED, label="(")


def test_a_title_does_not_turn_fasta_into_a_table(parse):
    with pytest.raises(DataError, match="line 1: expected a '>' line"):
        parse("My peaks\n>a\nACGT\n>b\nGGCC\n")


def test_the_separators_of_grep_are_no_gaps(parse):
    assert parse(">a\nACGT\n--\n>b\nA-GT\n--\n").X == ["ACGT", "A-GT--"]
