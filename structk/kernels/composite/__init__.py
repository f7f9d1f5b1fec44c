"""Kernels made of kernels on parts, fields and pairs."""

__all__: list[str] = []
