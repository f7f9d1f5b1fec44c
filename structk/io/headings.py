from structk.io.tables.headings import Headings  # noqa: F401
