"""The scikit-learn estimators, thin over structk.machines. Import them from structk."""
