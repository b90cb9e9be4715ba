"""Estimators and their solvers: arrays in, arrays out."""
