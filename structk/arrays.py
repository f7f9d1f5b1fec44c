"""Names for the array types that pass between the layers."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.signedinteger[Any]]
Array: TypeAlias = NDArray[Any]
#: A scipy CSR array or matrix.
Sparse: TypeAlias = Any
#: A list of objects, a 2-D array of numbers or a CSR matrix: what `as_items` returns.
Items: TypeAlias = Any
