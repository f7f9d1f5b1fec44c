"""Train from a Gram matrix that a Dask cluster computed. Needs the `dask` extra."""

import tempfile

from dask.distributed import Client, LocalCluster

import structk
from structk.kernels import SubsetTree


def main() -> None:
    questions, kernel = structk.datasets.load("questions"), SubsetTree()
    # For several machines, use Client("tcp://HOST:8786") and a folder that they all share.
    workers = LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None)
    with workers, Client(workers) as client, tempfile.TemporaryDirectory() as folder:
        K = structk.distributed.gram(kernel, questions.X, client=client, out=f"{folder}/K.zarr")
        model = structk.SVC(kernel="precomputed", C=10).fit(K, questions.y)
        print(f"{K.shape} matrix in {K.nchunks} chunks; {len(model.support_)} support vectors")


if __name__ == "__main__":  # the workers import this file too
    main()
