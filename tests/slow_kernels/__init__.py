"""The kernels written out slowly from their definitions, as oracles."""
