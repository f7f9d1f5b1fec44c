from structk.arrays import Floats, Integers

def format_pairs(
    offsets: Integers, indices: Integers, values: Floats, digits: int
) -> list[str]: ...
