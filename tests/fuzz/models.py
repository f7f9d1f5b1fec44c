"""Damages models, range files and kernel expressions: each must give a result or a clear error.

python -m tests.fuzz.models [ROUNDS] [SEED]
"""

import contextlib
import io
import json
import random
import re
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np

from structk import DataError
from structk.cli import svm_predict, svm_scale, svm_train
from structk.kernels import Kernel, parse
from structk.kernels.expression import public_classes
from structk.modelfile import read_model
from structk.modelfile.container import read_parts, write_parts
from tests.libsvm.samples import write_samples
from tests.modelfile.keep import FOLDER, answers

NUMBERS = [0, 1, -1, 2, 3, 255, 2**31 - 1, 2**31, 2**63, 10**400, 0.5, -1e308, 1e308, 1e-320]
VALUES = [*NUMBERS, float("nan"), float("inf"), None, True, "", "a", "(", [], [[]], {"tuple": []}]
WORDS = [*map(str, NUMBERS), "nan", "inf", "", "\n", " ", ":", "#", "é", "SV", "x", "y", "0:1"]
CODE = [*map(str, NUMBERS), *"()[]{},=+*-.:'\0", "None", "True", "1e999", "1j", "b''", "...", "**"]
EXPRESSIONS = [
    "Spectrum(k=5, alphabet='dna') + 0.5 * RBF(0.1, base=SubsetTree(decay=0.4, leaves=True))",
    "Normalized(Polynomial(2, coef0=-1.5) * Linear()) + Field('a', WeisfeilerLehman(3))",
    "SmoothedPartialTree(similarity={('a', 'b'): 0.5}) * GappedKmer(center_weight=(50, 50))",
    "Convolution(Windows([2, 3]), [Delta(), Delta()])",
]
FITS = [
    ("-b 1", "four"),
    ("-t 1 -s 1", "two"),
    ("-t 4 -b 1", "two.k"),
    ("-s 2 -b 1 -t 3", "two"),
    ("-s 4 -t 0 -b 1", "real"),
]


def damage_text(text, pieces, rng, reach=None):
    """Replaces, drops, repeats or cuts at a few of the first `reach` tokens."""
    tokens = re.findall(r"[\w.]+|\W", text)
    for _ in range(rng.choice([1, 1, 2, 4])):
        at = rng.randrange(min(len(tokens), reach or len(tokens)) or 1)
        stop = at + rng.choice([0, 1, 1, 1, 1, 2, 8, len(tokens)])
        other = rng.randrange(len(tokens) or 1)
        tokens[at:stop] = rng.choice([[rng.choice(pieces)]] * 3 + [[], tokens[other : other + 3]])
    return "".join(tokens)


def damage_value(content, rng):
    """Changes one member, chosen so that long lists of items don't draw all the changes."""
    lists, waiting = [], [content]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            waiting.extend(value.values())
        elif isinstance(value, list) and value:
            lists.append(value)
            waiting.extend(value if len(value) < 16 else rng.sample(value, 1))
    members, donors = rng.choice(lists), rng.choice(lists)
    at, copied = rng.randrange(len(members)), json.loads(json.dumps(rng.choice(donors)))
    members[at : at + 1] = rng.choice([[rng.choice(VALUES)]] * 4 + [[copied], []])


def model_files(folder, rng):
    """Changes get a right checksum, or they would all stop at that."""
    kept = [(read_parts(p), read_model(p)[1]["X"]) for p in sorted(FOLDER.glob("*.model"))]
    while True:
        (text, stored), X = rng.choice(kept)
        content, arrays = json.loads(text), bytearray(stored)
        if rng.random() < 0.7 or not arrays:
            damage_value(content[0], rng)
        else:
            at = rng.randrange(len(arrays))
            arrays[at] = rng.choice([0, 1, 127, 128, 255, arrays[at] ^ 64])
        write_parts(folder / "case", json.dumps(content).encode(), [memoryview(arrays)])
        try:
            model, _ = read_model(folder / "case")
        except DataError:
            yield False
            continue
        with contextlib.suppress(ValueError):  # such as a kernel that no longer fits the items
            answers(model, X)
        yield True


def command(module, line):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        code = module.main(line.split())
    faults = [line for line in err.getvalue().splitlines() if not line.startswith("WARNING")]
    assert (code, len(faults)) in [(0, 0), (1, 1), (255, 1)], err.getvalue()
    return code == 0, out.getvalue()


def libsvm_models(folder, rng):
    write_samples(folder)
    models = []
    for options, name in FITS:
        assert command(svm_train, f"{options} {folder / name} {folder}/m")[0]
        models.append(((folder / "m").read_text(), name, int("-b" in options)))
    while True:
        text, name, b = rng.choice(models)
        (folder / "case").write_text(damage_text(text, WORDS, rng, 200), "utf-8")
        worked, _ = command(svm_predict, f"-b {b} {folder / name}.t {folder}/case {folder}/out")
        if worked:
            assert np.isfinite(np.loadtxt(folder / "out", skiprows=1)).all()
        yield worked


def range_files(folder, rng):
    write_samples(folder)
    assert command(svm_scale, f"-y 0 1 -s {folder}/ranges {folder}/real")[0]
    text = (folder / "ranges").read_text()
    while True:
        (folder / "case").write_text(damage_text(text, WORDS, rng), "utf-8")
        worked, out = command(svm_scale, f"-r {folder}/case {folder}/real.t")
        assert not re.search("nan|inf", out)
        yield worked


def expressions(folder, rng):
    names = list(public_classes())
    while True:
        text = damage_text(rng.choice(EXPRESSIONS), CODE + names, rng)
        if rng.random() < 0.5:
            name = rng.choice(names)
            argument = rng.choice(public_classes()[name]._names or ["k"])
            value = rng.choice([*CODE, *map(repr, VALUES), "Linear()", "(1, 2)", "{1: 2}"])
            text = f"{name}({argument}={value})"
        (folder / "case").write_text(text, "utf-8")
        try:
            kernel = parse(text)
        except ValueError:
            yield False
            continue
        assert isinstance(kernel, Kernel)
        if not getattr(kernel, "embeddings", None):  # those have no spelling
            assert parse(repr(kernel)) == kernel
        yield True


TARGETS = [model_files, libsvm_models, range_files, expressions]


def fuzz(target, folder, rounds, seed):
    """How many cases gave a result. After a failure, the input is the file `case`."""
    with warnings.catch_warnings(action="ignore"):
        cases = target(folder, random.Random(seed))
        return sum(next(cases) for _ in range(rounds))


if __name__ == "__main__":
    rounds, seed = map(int, sys.argv[1:] + ["5000", "0"][len(sys.argv) - 1 :])
    folder = Path(tempfile.mkdtemp())
    print(f"each input is written to {folder / 'case'}")
    for target in TARGETS:
        print(f"{target.__name__}: {fuzz(target, folder, rounds, seed)} results in {rounds}")
