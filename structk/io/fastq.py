"""FASTQ: an `@` line, the letters, a `+` line, and a quality for each letter, which is dropped."""

from __future__ import annotations

from collections.abc import Iterator

from structk.io.dataset import Dataset
from structk.io.fasta import Headers, letters
from structk.io.opener import MAX_LINE
from structk.io.source import Entry, RecordError, Source, shown


def recognise(lines: list[str]) -> bool:
    others = [line for line in lines[1:] if not line.replace(".", "N").isalpha()]
    # A long read that is wrapped may fill all the lines that are seen.
    return lines[0].startswith("@") and (others[0][0] == "+" if others else len(lines) > 40)


def read(source: Source) -> Iterator[Dataset]:
    headers = Headers(source.options)

    def parse(line: int, record: tuple[str, str]) -> Entry:
        return headers.entry(line, record[0], letters(record[1]))

    return source.batches(source.parsed(_records(source), parse), "sequence")


def _records(source: Source) -> Iterator[tuple[int, tuple[str, str]]]:
    """Qualities may start with "@", "+" or "#", so only their count tells where a record ends."""
    lines = ((number, line.strip()) for number, line in source.text.lines())
    number, line = next(lines, (0, ""))
    lost = False
    while number:
        start, header = number, line
        number, line = next(lines, (0, ""))
        if not header.startswith("@"):
            if header and not header.startswith("#") and not lost:
                source.fault(start, f"expected an '@' line, not {shown(header)}")
                lost = True
            continue
        pieces, length, qualities = [], 0, 0
        while number and not line.startswith(("+", "@")) and length <= MAX_LINE:
            if not line.startswith("#"):
                pieces.append(line)
                length += len(line)
            number, line = next(lines, (0, ""))
        try:
            if length > MAX_LINE:
                raise source.error(start, f"the sequence is longer than {MAX_LINE:,} letters")
            if not line.startswith("+"):
                raise RecordError("the record has no '+' line")
            number, line = next(lines, (0, ""))
            while number and qualities < length:
                wrapped = len(pieces) > 1 and qualities + len(line) <= length
                if qualities and line.startswith("@") and not wrapped:
                    break
                qualities += len(line)
                number, line = next(lines, (0, ""))
            if qualities != length:
                raise RecordError(f"the record has {length:,} letters but {qualities:,} qualities")
        except RecordError as problem:
            source.fault(start, problem)
            lost = True
        else:
            lost = False
            yield start, (header[1:], "".join(pieces))
