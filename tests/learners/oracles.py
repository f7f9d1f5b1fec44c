"""Small problems, and what independent solvers make of them."""

import numpy as np
from sklearn.datasets import make_classification


def blobs(n=200, n_classes=2, seed=0):
    return make_classification(
        n, 6, n_informative=4, n_classes=n_classes, flip_y=0.05, random_state=seed
    )


def dual_objective(K, model):
    """A two-class scikit-learn SVC's objective, from its coefficients."""
    beta, support = model.dual_coef_[0], model.support_
    return beta @ K[np.ix_(support, support)] @ beta / 2 - np.abs(beta).sum()


def kkt_gap(K, signs, beta, C):
    """The largest violation of C-SVC's optimality conditions, from their definition."""
    assert abs(beta.sum()) < 1e-9 * max(1, np.abs(beta).max())
    alpha = beta * signs
    assert ((alpha >= 0) & (alpha <= C)).all()
    residual = signs - K @ beta
    can_rise = np.where(signs > 0, alpha < C, alpha > 0)
    can_fall = np.where(signs > 0, alpha > 0, alpha < C)
    return residual[can_rise].max() - residual[can_fall].min()


def full_coefficients(model):
    beta = np.zeros(model.shape_fit_[0])
    beta[model.support_] = model.dual_coef_[0]
    return beta
