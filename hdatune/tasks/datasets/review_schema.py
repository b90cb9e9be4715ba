"""Reviews as lines of `token:count ... #label#:positive`, and the TF-IDF features made from them."""

import os
import warnings
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hdatune.config import FileOptions
from hdatune.errors import InputError
from hdatune.methods.matrices import unit_rows
from hdatune.tasks.reading import read_text
from hdatune.tasks.tables.schema import TableRows
from hdatune.tasks.tables.sparse_lines import move_columns, read_pairs

if TYPE_CHECKING:
    from scipy import sparse

SENTIMENT = "#label#:"
FORM = "token:count. A review is a line such as 'good:2 book:1'"
FEWEST_REVIEWS = 3
# The last bit of a logarithm depends on the processor, and would change the checksum by which a run is resumed.
DECIMALS = 6
LEAST_KNOWN_SHARE = 0.5


class Reviews(NamedTuple):
    """``counts`` has a row for each review and a column for each of ``tokens``."""

    tokens: list[str]
    counts: "sparse.csr_array"

    @classmethod
    def parse(cls, name: str, text: str) -> "Reviews":
        # Not str.split(), to which a Japanese or a no-break space in a token is a separator.
        lines = enumerate((line.strip(" \r") for line in text.replace("\t", " ").split("\n")), 1)
        rows = (
            (number, [field for field in line.split(" ") if field and not field.startswith(SENTIMENT)])
            for number, line in lines
            if line
        )
        pairs = read_pairs(name, rows, FORM)
        counts = pairs.matrix.data
        if len(bad := np.flatnonzero((counts < 0) | (counts != counts.round()))):
            raise InputError(f"{name}, line {pairs.line_of(bad[0])}: {counts[bad[0]]:g} is not a count of a token.")
        return cls(pairs.keys, pairs.matrix)

    @classmethod
    def join(cls, parts: list["Reviews"]) -> "Reviews":
        from scipy import sparse  # late, as every saved model imports this module

        tokens = sorted(set(chain.from_iterable(part.tokens for part in parts)))
        return cls(tokens, sparse.vstack([part.counts_of(tokens) for part in parts], format="csr"))

    def counts_of(self, tokens: list[str]) -> "sparse.csr_array":
        columns = {token: column for column, token in enumerate(tokens)}
        places = np.array([columns.get(token, -1) for token in self.tokens], dtype=int)
        return move_columns(self.counts, places, len(tokens))


@dataclass(frozen=True)
class ReviewSchema:
    """A token that a review has c times gets the weight (1 + ln c) · idf, and each row is then given length 1.

    ``idf`` is 1 + ln((1 + n) / (1 + m)) for a token that occurs in m of the n training reviews.
    """

    tokens: list[str]
    idf: list[float]

    @classmethod
    def fit(cls, reviews: Reviews, training: np.ndarray) -> "ReviewSchema":
        occurrences = np.bincount(reviews.counts[training].indices, minlength=len(reviews.tokens))
        kept = np.flatnonzero(occurrences >= FEWEST_REVIEWS)
        if not len(kept):
            raise InputError(f"No token occurs in {FEWEST_REVIEWS} reviews of a language. Check --data-dir.")
        idf = 1 + np.log((1 + len(training)) / (1 + occurrences[kept]))
        return cls([reviews.tokens[column] for column in kept], idf.round(DECIMALS).tolist())

    def features(self, reviews: Reviews) -> "sparse.csr_array":
        weights = reviews.counts_of(self.tokens)
        weights.data = (1 + np.log(weights.data)).round(DECIMALS) * np.array(self.idf)[weights.indices]
        return unit_rows(weights)

    def read(self, data: Any, options: FileOptions) -> TableRows:
        if not isinstance(data, str | os.PathLike):
            raise InputError(
                f"This model is for reviews. Give it a file of token:count lines, not a {type(data).__name__}."
            )
        if options.id_column:
            raise InputError("--id-column goes with tables, not with reviews. Leave it out.")
        reviews = Reviews.parse(str(data), read_text(Path(data)))
        known, total = reviews.counts_of(self.tokens).sum(), reviews.counts.sum()
        if not known:
            raise InputError(f"{data} has none of the model's tokens. Give it reviews in the target's language.")
        if known < LEAST_KNOWN_SHARE * total:
            warnings.warn(
                f"{data}: the model knows only {known / total:.0%} of its words. Is it in the target's language?",
                stacklevel=2,
            )
        return TableRows(self.features(reviews), {})
