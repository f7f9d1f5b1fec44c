from structk.io.tables.cells import Row, split_rows  # noqa: F401
from structk.io.tables.delimited import find_mark as find_delimiter  # noqa: F401
