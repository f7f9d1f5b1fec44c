"""`structk svm-scale`: LIBSVM's svm-scale."""

from __future__ import annotations

import sys

from structk.cli.console import listed
from structk.cli.svm_command import CommandError, number, reading, run, split_arguments, write
from structk.errors import DataError, warn

USAGE = """\
Usage: structk svm-scale [options] data_filename

Scales each feature to a range, and writes the rows to standard output.

  -l LOWER        the features' lower limit; default -1
  -u UPPER        the features' upper limit; default 1
  -y LOWER UPPER  scales the targets too
  -s FILE         saves the ranges
  -r FILE         uses saved ranges and their limits, as for test data
"""
_UNREADABLE = 255


def main(argv: list[str] | None = None) -> int:
    return run(_scale, USAGE, argv)


def _scale(arguments: list[str]) -> None:
    flags, (path,) = split_arguments(arguments, {"-[lusr]": 1, "-y": 2}, ["data file"])
    given = {"-l": ["-1"], "-u": ["1"]} | dict(flags)
    lower, upper = (number(flag, given[flag][0]) for flag in ("-l", "-u"))
    y_limits = [number("-y", word) for word in given.get("-y", [])]
    if lower >= upper or (y_limits and y_limits[0] >= y_limits[1]):
        raise CommandError("inconsistent lower/upper specification")
    if "-r" in given and "-s" in given:
        raise CommandError("cannot use -r and -s simultaneously")

    import numpy as np

    from structk.libsvm.rows import FormatError, read_rows
    from structk.libsvm.scaling import Ranges, format_ranges, format_scaled, read_ranges

    with reading(path, "file") as text:
        try:
            rows = read_rows(text)
        except FormatError as error:
            raise CommandError(str(error), _UNREADABLE) from None
    x, y = Ranges.of_features(rows.X, lower, upper), None
    if "-r" in given:
        varying = x.indices
        with reading(given["-r"][0], "file") as text:
            try:
                x, y = read_ranges(text)
            except DataError as error:
                raise CommandError(f"ERROR: {text.name}: {error}", _UNREADABLE) from None
        if len(unknown := np.setdiff1d(varying, x.indices)):
            warn(f"dropping features that have no range in {text.name}: {listed(unknown)}")
    if y is None and y_limits:
        y = Ranges.of_targets(rows.labels, *y_limits)
    if "-s" in given:
        write(given["-s"][0], format_ranges(x, y), "can't open file")
    n_entries = 0
    for lines, count in format_scaled(rows, x, y):
        sys.stdout.write(lines)
        n_entries += count
    if n_entries > rows.X.nnz:
        warn(
            f"the non-zero values grew from {rows.X.nnz} to {n_entries}; "
            "-l 0 keeps sparse, non-negative features sparse"
        )
