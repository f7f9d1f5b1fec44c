"""The bundled data sets; `structk.datasets.load` reads them."""
