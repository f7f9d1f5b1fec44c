"""Kernels on sequences."""

__all__: list[str] = []
