"""Methods as a user would write them, and the means to put them in a file or a package."""

import sys
from pathlib import Path

# The helper stands in a file of its own, and is imported late, as users' helpers are.
HELPER = """
import numpy as np

def class_means(X, y, classes):
    return np.array([X[y == label].mean(axis=0) for label in classes])
"""
METHODS = '''
import os
import time
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

import hdatune

if marker := os.environ.get("IMPORT_MARKER"):
    Path(marker).touch()


class Mine(hdatune.TransferClassifier):
    """The nearest class mean, with the source's class shares."""

    search_space = {"sharpness": {"loguniform": [0.1, 10]}}

    def __init__(self, sharpness=1.0, mood="calm"):
        self.sharpness, self.mood = sharpness, mood

    def fit(self, X, y, source=None):
        from HELPER import class_means

        print("fitting")
        if self.mood == "angry":
            raise ZeroDivisionError("not today")
        time.sleep(1000 * (self.mood == "sleepy"))
        self.classes_ = np.unique(y[y != -1])
        self.means_ = class_means(X, y, self.classes_)
        self.counts_ = np.array([1 + np.sum((y if source is None else source.y) == label) for label in self.classes_])
        return self

    def decision_function(self, X):
        return np.log(self.counts_) - self.sharpness * ((X[:, None] - self.means_) ** 2).sum(axis=2)


class Plain(ClassifierMixin, BaseEstimator):
    def __init__(self, c=1, C=1, scaling=1.0):
        self.c, self.C, self.scaling = c, C, scaling

    def fit(self, X, y):
        assert (y >= 0).all() and self.c <= self.C
        self.means_ = self.scaling * np.array([X[y == label].mean(axis=0) for label in np.unique(y)])
        return self

    def predict(self, X):
        return ((X[:, None] - self.means_) ** 2).sum(axis=2).argmin(axis=1)
'''
MODULES = ("my_file", "my_helper", "their_package")


def write_file(folder="."):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "my_helper.py").write_text(HELPER)
    Path(folder, "my_file.py").write_text(METHODS.replace("HELPER", "my_helper"))


def install_package(folder="site-packages"):
    """Lay out what pip would install for a package that registers the method `theirs`. Return its folder."""
    package, metadata = Path(folder, "their_package"), Path(folder, "their_package-1.0.dist-info")
    package.mkdir(parents=True)
    metadata.mkdir()
    (package / "__init__.py").write_text(METHODS.replace("HELPER", "their_package.helper"))
    (package / "helper.py").write_text(HELPER)
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: their-package\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[hdatune.methods]\ntheirs = their_package:Mine\n")
    return Path(folder).absolute()


def forget():
    """Make this process as one that has never imported them."""
    from hdatune.models.own.parcel import _FOLDERS

    _FOLDERS.clear()
    for name in [name for name in sys.modules if name.partition(".")[0] in MODULES]:
        del sys.modules[name]
