import gzip

import pytest

from structk import DataError
from structk.io.embeddings import read_embeddings


def read(tmp_path, content):
    path = tmp_path / "vectors"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return {word: vector.tolist() for word, vector in read_embeddings(path).items()}


@pytest.mark.parametrize(
    "content",
    [
        "dog 1 2\né -3 4e-1\n",
        "2 2\ndog 1 2 \né -3 0.4 \n",
        "\ufeffdog\t1\t2\r\n\r\né  -3  .4",
        "dog 1 2\né -3 0.4\ndog 5 6\n",
        "# made today\ndog 1 2\n#\né -3 0.4\n",
        gzip.compress("dog 1 2\né -3 0.4\n".encode("utf-16")),
    ],
    ids=["glove", "word2vec", "untidy", "repeated", "commented", "compressed"],
)
def test_spellings(tmp_path, content):
    assert read(tmp_path, content) == {"dog": [1, 2], "é": [-3, 0.4]}


def test_words_may_be_numbers_or_hold_spaces(tmp_path):
    vectors = read(tmp_path, "7 1 2\n. . . 3 4\n\xa0 5 6\n# 7 8\n")
    assert vectors == {"7": [1, 2], ". . .": [3, 4], "\xa0": [5, 6], "#": [7, 8]}


def test_a_changed_file_is_read_again(tmp_path):
    assert read(tmp_path, "dog 1 2\n") == {"dog": [1, 2]}
    assert read(tmp_path, "dog 1 2.5\n") == {"dog": [1, 2.5]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "0 word vectors"),
        ("3 2\ndog 1 2\n", "first line says 3"),
        ("dog\n", "line 1"),
        ("dog 1 2\ncat 1\n", "line 2: expected a word and 2"),
        ("dog 1 2\ncat 1 2 3\n", "line 2"),
        ("dog 1 2\ncat 1 nan\n", "line 2"),
        (b"1 2\ndog \0\0\x80?\0\0\0@\n", "not a text file"),
    ],
)
def test_faults(tmp_path, content, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, content)
