import re
from pathlib import Path

MANUAL = Path(__file__).parents[2] / "docs" / "command-line.md"


def test_the_shell_examples_run(run):
    """In order and in one folder. A sketch that needs the reader's own files is marked `text`."""
    script = "".join(re.findall(r"^```sh\n(.*?)^```", MANUAL.read_text(), re.M | re.S))
    lines = script.replace("\\\n", "").splitlines()
    assert lines
    for line in lines:
        program, _, arguments = line.partition(" ")
        assert program == "structk"
        run(arguments)
