"""The experiments of the two papers, and the figures that they published."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from hdatune.tasks.datasets import catalogue, digits, reviews

SCP_METHODS = ("tb", "hemap", "dama", "mmdt", "shfa", "scp-ova", "scp-ecoc")
LSDHTL_METHODS = ("brf", "svm-ecoc", "shfr-ecoc", "hfa", "hemap", "shda-rf", "shfr-rf", "co-htl", "lsdhtl-wia")
TUNED_ON_TEST = "The SCP paper chose its parameters on test accuracy."


@dataclass(frozen=True)
class Sweep:
    """SCP's figures vary one thing about the paper's chosen ``centre``, on those of the ``tasks`` that are run."""

    tasks: tuple[str, ...]
    centre: dict[str, float | str]
    code_lengths: tuple[int, ...]


@dataclass(frozen=True)
class Paper:
    """``methods`` are its table's columns, and then later methods. ``runs`` is the usual number of seeds."""

    name: str
    tasks: tuple[str, ...]
    methods: tuple[str, ...]
    caveat: str
    sweep: Sweep | None = None
    reports_error: bool = False
    runs: int = 10


DIGITS = Paper(
    "digits",
    digits.TASKS,
    (*SCP_METHODS, "cdspp"),
    TUNED_ON_TEST,
    Sweep(
        digits.TASKS,
        {"alpha_s": 1, "alpha_t": 1, "beta": 1, "gamma": 10, "eta": 0.1, "scaling": "scale"},
        (10, 50, 100, 200, 500),
    ),
)
REVIEWS = Paper(
    "reviews",
    reviews.TASKS,
    (*SCP_METHODS, "cdspp"),
    f"{TUNED_ON_TEST} It used plain counts where these are TF-IDF weights, and its tokens may differ.",
    Sweep(
        ("en-fr",), {"alpha_s": 10, "alpha_t": 0.1, "beta": 1, "gamma": 0.1, "eta": 10, "scaling": "unit"}, (3, 5, 7)
    ),
)
CASAS = Paper(
    "casas",
    catalogue.PAPER_TASKS,
    (*LSDHTL_METHODS, "home"),
    "The LSDHTL-WIA paper does not state its features, classes or labelled share, so its figures are not comparable.",
    reports_error=True,
    runs=1,
)
PAPERS = {paper.name: paper for paper in (DIGITS, REVIEWS, CASAS)}


def published() -> pd.DataFrame:
    """Return tables 1 and 2 of Xiao and Guo (accuracy) and table 1 of Sukhija (error), in percent."""
    return pd.read_csv(Path(__file__).with_name("published.csv"))
