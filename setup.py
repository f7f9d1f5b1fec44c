"""Builds each ext/NAME.pyx as structk._ext.NAME, and maps corpora/ into the package."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

HEADERS = sorted(map(str, Path("ext").glob("*.h")))
FLAGS = ["-O3", "-g0", "-fno-math-errno", "-Wno-psabi"]
# Memoryview support is compiled once, here, instead of into every module.
RUNTIME = "structk._ext._runtime"

modules = [Extension(RUNTIME, ["build/_runtime.c"], extra_compile_args=["-g0"])] + [
    Extension(
        f"structk._ext.{source.stem}",
        [str(source)],
        include_dirs=["ext"],
        depends=HEADERS,
        extra_compile_args=FLAGS,
    )
    for source in sorted(Path("ext").glob("*.pyx"))
]

Path("build").mkdir(exist_ok=True)
setup(
    packages=[*find_packages(include=["structk*"]), "structk.corpora"],
    package_dir={"structk": "structk", "structk.corpora": "corpora"},
    package_data={"structk": ["py.typed"], "structk._ext": ["*.pyi"], "structk.corpora": ["*.*"]},
    include_package_data=False,
    ext_modules=cythonize(
        modules,
        build_dir="build",
        shared_utility_qualified_name=RUNTIME,
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
