from structk.io.tables.shapes import heading, role_of  # noqa: F401
