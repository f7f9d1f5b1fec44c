"""Joins kernels and solver: fitting, multi-class schemes and prediction. Private."""
