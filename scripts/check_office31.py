"""Compare HFA and SHFA with their authors' results on their Amazon to DSLR split of Office-31.

Usage: python scripts/check_office31.py FOLDER, where FOLDER has the three MATLAB files of their demonstration.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from sklearn.preprocessing import normalize

from hdatune.methods.domain import UNLABELLED, Domain
from hdatune.methods.transfer.hfa import HFA
from hdatune.methods.transfer.shfa import SHFA

FILES = ("data_amazon.mat", "data_dslr_600.mat", "rand_indices.mat")
PUBLISHED_HFA_ROWS, PUBLISHED_SHFA_ACCURACY = 230, 0.5728


def read_split(folder: Path) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return rows of unit length and their labels: the source's, the labelled target's and the test part's."""
    amazon, dslr, indices = (loadmat(folder / name) for name in FILES)
    parts = []
    for data, name in [(amazon, "source_index"), (dslr, "target_training_index"), (dslr, "target_test_index")]:
        rows = indices[name].ravel() - 1
        parts.append((normalize(data["features"][rows]), data["labels"].ravel()[rows].astype(int)))
    return parts


def rows_right(model: HFA | SHFA, split: list[tuple[np.ndarray, np.ndarray]]) -> int:
    """As in the demonstration, the test rows are also the unlabelled ones."""
    source, (X, y), (X_test, y_test) = split
    model.fit(np.vstack([X, X_test]), np.r_[y, np.full(len(y_test), UNLABELLED)], source=Domain(*source))
    return int((model.predict(X_test) == y_test).sum())


def true_shares(labels: np.ndarray) -> dict[int, float]:
    """The authors' setting, which reads the test labels. It serves only to reproduce their figure."""
    return dict(enumerate((np.bincount(labels) / len(labels)).tolist()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        parser.error(f"{folder} lacks {', '.join(missing)}")
    split = read_split(folder)
    truth = split[-1][1]

    def report(title: str, model: HFA | SHFA) -> int:
        started = time.perf_counter()
        right = rows_right(model, split)
        print(f"{title}: {right} of {len(truth)}, {right / len(truth):.2%}, in {time.perf_counter() - started:.1f} s")
        return right

    hfa = report(f"HFA (published: {PUBLISHED_HFA_ROWS})", HFA())
    shfa = report(
        f"SHFA, true shares (published: {PUBLISHED_SHFA_ACCURACY:.2%})", SHFA(positive_share=true_shares(truth))
    )
    report("SHFA, shares of the labelled rows", SHFA())
    if abs(hfa - PUBLISHED_HFA_ROWS) > 1 or abs(shfa / len(truth) - PUBLISHED_SHFA_ACCURACY) > 0.01:
        sys.exit("HFA must be within one row of its published result, and SHFA within one point.")


if __name__ == "__main__":
    main()
