"""LIBSVM's models and files, behind svm-train, svm-predict and svm-scale. Private."""
