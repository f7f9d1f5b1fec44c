"""Fast kernels and support vector machines for strings, trees and graphs.

Names are imported when first used, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from structk.errors import DataError as DataError
    from structk.io import Dataset as Dataset
    from structk.io import read as read
    from structk.learners.classifiers import SVC as SVC
    from structk.learners.classifiers import NuSVC as NuSVC
    from structk.learners.comparison import compare as compare
    from structk.learners.features import FeatureMap as FeatureMap
    from structk.learners.features import Nystroem as Nystroem
    from structk.learners.mkl import LocalizedMKLClassifier as LocalizedMKLClassifier
    from structk.learners.mkl import MKLClassifier as MKLClassifier
    from structk.learners.novelty import SVDD as SVDD
    from structk.learners.novelty import OneClassSVM as OneClassSVM
    from structk.learners.primal import PrimalSVC as PrimalSVC
    from structk.learners.ranking import RankSVM as RankSVM
    from structk.learners.regressors import SVR as SVR
    from structk.learners.regressors import NuSVR as NuSVR
    from structk.learners.risk import MinimumRiskClassifier as MinimumRiskClassifier
    from structk.learners.search import SVCCV as SVCCV
    from structk.learners.smoothing import KernelSmoother as KernelSmoother
    from structk.learners.smoothing import ParzenClassifier as ParzenClassifier
    from structk.learners.structured import StructuredSVM as StructuredSVM
    from structk.learners.transformers import GramTransformer as GramTransformer
    from structk.modelfile import load as load
    from structk.modelfile import save as save

__version__ = "0.1.0"

_HOMES = {
    "DataError": "errors",
    "Dataset": "io",
    "FeatureMap": "learners.features",
    "GramTransformer": "learners.transformers",
    "KernelSmoother": "learners.smoothing",
    "LocalizedMKLClassifier": "learners.mkl",
    "MKLClassifier": "learners.mkl",
    "MinimumRiskClassifier": "learners.risk",
    "NuSVC": "learners.classifiers",
    "NuSVR": "learners.regressors",
    "Nystroem": "learners.features",
    "OneClassSVM": "learners.novelty",
    "ParzenClassifier": "learners.smoothing",
    "PrimalSVC": "learners.primal",
    "RankSVM": "learners.ranking",
    "SVC": "learners.classifiers",
    "SVCCV": "learners.search",
    "SVDD": "learners.novelty",
    "SVR": "learners.regressors",
    "StructuredSVM": "learners.structured",
    "compare": "learners.comparison",
    "load": "modelfile",
    "read": "io",
    "save": "modelfile",
}
_MODULES = ["datasets", "distributed", "explain", "kernels", "plot", "rankings", "structured"]
__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"structk.{name}")
    if name in _HOMES:
        return getattr(import_module(f"structk.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'structk' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*_HOMES, *_MODULES, "__version__"])
