from structk.arrays import Floats, Integers

def parse_rows(
    data: bytes, first_line: int = 1
) -> tuple[Floats, Integers, Integers, Integers, Floats, Integers, list[tuple[int, str]]]: ...
