"""A Gram matrix and scores from a Dask cluster. Needs the `dask` extra."""

import tempfile

import numpy as np
from dask.distributed import Client, LocalCluster

from structk import SVC, datasets, distributed
from structk.kernels import SubsetTree


def main() -> None:
    questions, kernel = datasets.load("questions"), SubsetTree()
    # For several machines, use Client("tcp://HOST:8786") and a folder that they all share.
    workers = LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None)
    with workers, Client(workers) as client, tempfile.TemporaryDirectory() as folder:
        K = distributed.gram(kernel, questions.X, client=client, out=f"{folder}/K.zarr")
        model = SVC(kernel="precomputed", C=10).fit(K, questions.y)
        print(f"{K.shape} matrix in {K.nchunks} chunks; {len(model.support_)} support vectors")

        model = SVC(kernel, C=10, multiclass="ova").fit(questions.X[:800], questions.y[:800])
        scores = distributed.decision_function(model, questions.X[800:], client=client)
        right = np.mean(model.classes_[scores.argmax(axis=1)] == questions.y[800:])
        print(f"scored on the cluster: {right:.1%} right")


if __name__ == "__main__":  # the workers import this file too
    main()
