"""Estimators and their solvers: arrays in, arrays out."""

import sys

from hdatune.methods._moved_modules import MovedModuleImporter

sys.meta_path.append(MovedModuleImporter())
