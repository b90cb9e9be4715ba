"""Output codes: a row of K signs for each of L classes, as an L × K matrix M."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

CODES = ("ova", "exhaustive", "random")
RANDOM_DRAWS = 200
# 2^(L−1) must fit a float, with room for the objective that grows with it.
MOST_EXHAUSTIVE_CLASSES = 1000
# Where every column costs a classifier: these make 2,047.
MOST_ENUMERATED_CLASSES = 12


@dataclass(frozen=True)
class Code:
    """A code by its length K and an L × r factor F with FFᵀ = MMᵀ / K.

    Least squares on the codewords and Euclidean decoding depend on M through MMᵀ alone, so nothing
    costs more for a longer code.
    """

    length: int
    factor: np.ndarray


@lru_cache(maxsize=256)
def output_code(kind: str, n_classes: int, length: int | None = None, seed: int = 0) -> Code:
    """Build a code. ``length`` and ``seed`` matter to a random one only.

    One-vs-all has MMᵀ = 4I + (L − 4)11ᵀ. The exhaustive code, whose 2^(L−1) − 1 columns are all the
    ways to split the classes in two, has MMᵀ = 2^(L−1) I − 11ᵀ.
    """
    if kind == "ova":
        length = n_classes
        gram = (4 * np.eye(n_classes) + n_classes - 4) / length
    elif kind == "exhaustive":
        if n_classes > MOST_EXHAUSTIVE_CLASSES:
            raise ValueError(f"The exhaustive code takes at most {MOST_EXHAUSTIVE_CLASSES} classes; use a random code.")
        length = 2 ** (n_classes - 1) - 1
        gram = (1 + 1 / length) * np.eye(n_classes) - 1 / length
    else:
        length = length or _default_length(n_classes)
        matrix = random_code(n_classes, length, seed)
        gram = matrix @ matrix.T / length
    values, vectors = np.linalg.eigh(gram)
    kept = values > 1e-10
    return Code(length, vectors[:, kept] * np.sqrt(values[kept]))


@lru_cache(maxsize=256)
def code_matrix(kind: str, n_classes: int, length: int | None = None, seed: int = 0) -> np.ndarray:
    """Build M itself, for a method that trains a classifier on each column. The first row is all +1.

    Repeated and mirrored columns are kept once, so a random code may be shorter than ``length``. One with
    room for every split of the classes is the exhaustive code.
    """
    length, splits = length or _default_length(n_classes), 2 ** (n_classes - 1) - 1
    if kind == "ova":
        matrix = 2 * np.eye(n_classes) - 1
    elif kind == "random" and length < splits:
        matrix = random_code(n_classes, length, seed)
    elif n_classes > MOST_ENUMERATED_CLASSES:
        raise ValueError(
            f"The exhaustive code needs a classifier for every split of the {n_classes} classes, and takes at most "
            f"{MOST_ENUMERATED_CLASSES} classes; use a shorter, random code."
        )
    else:
        matrix = 2.0 * ((np.arange(1, splits + 1) >> np.arange(n_classes)[:, None]) & 1) - 1
    matrix = np.unique(matrix * matrix[0], axis=1)
    matrix.flags.writeable = False  # the cache hands one array to every caller
    return matrix


def hinge_scores(outputs: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Score class c by −(1/K) Σ_k max(0, 1 − M_ck f_k), for each row f of the K classifiers' ``outputs``."""
    losses = (1 - outputs).clip(min=0) @ (matrix > 0).T + (1 + outputs).clip(min=0) @ (matrix < 0).T
    return -losses / matrix.shape[1]


def _default_length(n_classes: int) -> int:
    return math.ceil(10 * math.log2(n_classes))


def random_code(n_classes: int, length: int, seed: int) -> np.ndarray:
    """Return the dense random code with the largest row plus column separation among many draws.

    Every draw has distinct rows, since two classes with one codeword cannot be told apart. Columns may
    repeat, as they must when K exceeds the number of ways to split the classes.
    """
    shortest = math.ceil(math.log2(n_classes))
    if length < shortest:
        raise ValueError(f"A code of length {length} cannot tell {n_classes} classes apart; use at least {shortest}.")
    random = np.random.default_rng(seed)
    draws = (_draw(n_classes, length, random) for _ in range(RANDOM_DRAWS))
    return max(draws, key=separation)


def _draw(n_classes: int, length: int, random: np.random.Generator) -> np.ndarray:
    # Distinct leading bits make the rows distinct, where rejection would hardly ever succeed for a short code.
    leading = min(length, 32)
    prefixes = random.choice(2**leading, n_classes, replace=False)
    bits = random.integers(0, 2, (n_classes, length))
    bits[:, :leading] = (prefixes[:, None] >> np.arange(leading)) & 1
    # A constant column poses no question; flipping one of its bits keeps the rows distinct.
    constant = np.flatnonzero(bits.min(axis=0) == bits.max(axis=0))
    bits[random.integers(0, n_classes, len(constant)), constant] ^= 1
    return 2.0 * bits - 1


def separation(matrix: np.ndarray) -> tuple[float, float]:
    """Return the least Hamming distance between rows plus that between columns, and a tie-breaker.

    A column and its complement pose the same question, so they are at distance 0. The tie-breaker
    prefers evenly spread rows: it is −‖MMᵀ‖².
    """
    n_classes, length = matrix.shape
    rows = matrix @ matrix.T
    between_rows = (length - rows[np.triu_indices(n_classes, 1)].max()) / 2
    questions = {column.tobytes() for column in (matrix == matrix[0]).T}
    between_columns = 0.0
    if 1 < len(questions) == length:
        signs = matrix.astype(np.float32)  # exact for whole numbers, and this is the dear step
        columns = signs.T @ signs
        np.fill_diagonal(columns, 0)
        between_columns = (n_classes - float(max(columns.max(), -columns.min()))) / 2
    return between_rows + between_columns, -float((rows**2).sum())
