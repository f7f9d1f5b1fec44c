"""Kernels on graphs."""

__all__: list[str] = []
