import pickle

from numpy.testing import assert_allclose
from sklearn import svm
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline

from structk import GramTransformer
from structk.kernels import RBF
from tests.learners.oracles import blobs


def test_feeds_any_precomputed_estimator():
    X, y = blobs()
    ours = make_pipeline(GramTransformer(RBF(0.2)), svm.SVC(kernel="precomputed", tol=1e-8))
    ours = pickle.loads(pickle.dumps(ours.fit(X[:150], y[:150])))
    theirs = svm.SVC(gamma=0.2, tol=1e-8).fit(X[:150], y[:150])
    assert_allclose(ours.decision_function(X[150:]), theirs.decision_function(X[150:]), atol=1e-5)


def test_templates_take_the_place_of_the_training_items():
    X, _ = blobs()
    transformer = GramTransformer(RBF(0.2), templates=X[:3])
    assert_allclose(transformer.fit_transform(X), rbf_kernel(X, X[:3], gamma=0.2))
    assert len(transformer.get_feature_names_out()) == 3
