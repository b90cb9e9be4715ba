"""Every option, once, with its type, default, limits and help.

A field that is added to a group here is at once a flag of the commands, a parameter of `hdatune.search`, a field of
settings.json and an entry in the reference. Read it where it is needed: the object is passed down whole.
This module imports no numerical library, so that a command can read its options before it loads one.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BeforeValidator, Field, Strict

from hdatune.errors import InputError, unknown
from hdatune.utils.options import Options, as_list

MOST_CANDIDATES, MOST_MEMBERS = 1_000_000, 16
EXECUTOR_VARIABLE = "HDATUNE_EXECUTOR"

FilePath: TypeAlias = str | Path
# A path, or from Python an object such as a data frame, which is checked where it is read.
Data: TypeAlias = str | Path | Any
Switch: TypeAlias = Annotated[bool, Strict(False), BeforeValidator(lambda value: value or False)]
Provider: TypeAlias = (
    Literal["wordnet", "index", "wikipedia", "mediawiki", "elasticsearch", "opensearch", "serpapi"] | str | Any
)
CandidateCount: TypeAlias = Annotated[int | None, Field(ge=1, le=MOST_CANDIDATES)]


class DataOptions(Options):
    title = "Data"

    task: str | None = Field(
        default=None,
        kw_only=False,
        description="A built-in task, in place of your own data: digits (zer-fac), reviews (en-fr) or CASAS homes "
        "(hh102-hh113).",
    )
    source: Data | Sequence[Data] | None = Field(
        default=None, description="A table or home with many labels. From Python it may be a data frame or a Domain."
    )
    target: Data | None = Field(
        default=None, description="The table or home to build a model for, in any form that a source may have."
    )
    test_fraction: float | None = Field(
        default=None, gt=0, lt=1, description="Keep this share of the target's labels out of the search, to test on."
    )
    data_dir: FilePath | None = Field(
        default=None, description="Where to look for the data of a built-in task before downloading it."
    )
    labelled_days: int | None = Field(
        default=None, gt=0, description="The labelled days in each fold of a built-in task on homes. The default is 1."
    )


class FileOptions(Options):
    title = "Reading files"

    label_column: Annotated[str | Sequence[str], BeforeValidator(lambda names: as_list(names) or "label")] = Field(
        default="label",
        description="The column of a table that holds its labels. If the tables differ in it, name one for each "
        "source and then one for the target.",
    )
    id_column: str | Sequence[str] | None = Field(
        default=None, description="A column that names the rows. It is copied to the predictions, and is no feature."
    )
    category: str | Sequence[str] | None = Field(
        default=None, description="A column whose numbers are codes for categories, not amounts."
    )
    dates: Literal["day-first", "month-first", "year-first"] | None = Field(
        default=None, description="How dates are written, where a log does not show it."
    )
    decimal: Literal["point", "comma"] | None = Field(
        default=None, description="The decimal mark, where a file's numbers do not show it."
    )

    def label_columns(self, n_tables: int) -> list[str]:
        names = as_list(self.label_column)
        if len(names) not in (1, n_tables):
            raise InputError("Give --label-column once, or once for each source and then for the target.")
        return names * (n_tables // len(names))


class HomeOptions(Options):
    title = "Homes"

    activities: FilePath | None = Field(
        default=None,
        description="The labels of the home, or of the target home: a table of start,end,activity, or lines such as "
        "7:00-7:30 Eat under a date.",
    )
    timezone: str | None = Field(default=None, description="The time zone of that home, such as Europe/Amsterdam.")
    source_timezone: str | None = Field(default=None, description="The time zone of the source homes.")
    mapping: FilePath | Sequence[FilePath] | None = Field(
        default=None, description="A file of `hdatune homes map` that you have corrected. Each source may have one."
    )
    causal: Switch = Field(default=False, description="Predict from the past alone, as a live system must.")


class TuningOptions(Options):
    title = "Search"

    method: str | Sequence[str] | None = Field(
        default=None,
        description="A method that may supply the model. `hdatune methods` lists them. By default hdatune chooses.",
    )
    space: Literal["default", "self-trained", "plain", "paper"] | FilePath = Field(
        default="default", description="The values that each method's parameters may take, built in or as a YAML file."
    )
    candidates: CandidateCount = Field(
        default=None, description="How many candidates to try, controls aside. The default suits the size of the data."
    )
    time_limit: float | None = Field(
        default=None, gt=0, allow_inf_nan=False, description="The seconds after which no further candidate starts."
    )
    average: int | None = Field(
        default=None,
        ge=1,
        le=MOST_MEMBERS,
        description="Average up to so many of the best candidates. The default is 4 on tables if hdatune chooses the "
        "methods, and otherwise 1.",
    )
    metric: Literal["accuracy", "macro_f1"] | None = Field(
        default=None,
        description="The score that chooses the model. The default is accuracy for tables and macro_f1 for homes. "
        "Unlike scikit-learn's, macro_f1 averages over the true classes alone.",
    )
    seed: int = Field(
        default=0,
        ge=0,
        le=2**32 - 1,
        description="Fixes the candidates, the fits and a table's splits. A home is split by time, whatever the seed.",
    )


class SimilarityOptions(Options):
    title = "Label similarity"

    similarity: Data | None = Field(
        default=None,
        exclude=True,
        description="Your own similarities from 0 to 1, as a CSV file or from Python a data frame, with the source's "
        "labels down and the target's across.",
    )
    encoder: Literal["all-MiniLM-L6-v2"] | FilePath | None = Field(
        default=None, description="Compare names by this sentence encoder, or by the one in a folder."
    )


class CountOptions(Options):
    title = "Document counts for label similarity"
    is_stored = False

    provider: Provider | None = Field(
        default=None,
        description="Where documents are counted. The default is wordnet, which is offline. From Python it may be a "
        "CountProvider.",
    )
    endpoint: str | Any | None = Field(default=None, description="The provider's URL, or the file of an index.")
    contact: str | None = Field(default=None, description="Your e-mail address or page, which a wiki requires.")
    cache: FilePath | None = Field(
        default=None, description="The file of cached counts. By default it is in your cache folder."
    )
    offline: Switch = Field(default=False, description="Use cached counts, and never connect.")
    counting: Literal["words", "all-words", "phrase"] | None = Field(
        default=None, description="How a label of several words is counted. The default suits the provider."
    )


class ExecutorOptions(Options):
    title = "Where it runs"
    is_stored = False

    executor: Literal["ray", "inline"] | Any | None = Field(
        default=None,
        description="Run the candidates on Ray Tune, or inline in this process, which gives the same results but does "
        f"not survive one that hangs or crashes. The default is ray, or off a cluster what {EXECUTOR_VARIABLE} says.",
    )
    address: str | None = Field(
        default=None, description="The HOST:PORT of a Ray cluster to join, or auto, in place of a private Ray."
    )
    cpus_per_trial: int = Field(default=1, gt=0, description="The CPUs, and so the BLAS threads, of each worker.")
    max_concurrent: int | None = Field(
        default=None, gt=0, description="The most workers at once. By default there are as many as are of use."
    )
    candidate_timeout: float | None = Field(
        default=None,
        gt=0,
        allow_inf_nan=False,
        description="The seconds after which Ray takes a candidate to have hung. The default is 600 or more.",
    )
    progress: Switch = Field(default=True, description="Show progress and notes on standard error.")

    @property
    def chosen_executor(self) -> Any:
        """The executor's name, or the subclass of Executor that was given."""
        from_environment = None if self.executor or self.address else os.environ.get(EXECUTOR_VARIABLE)
        chosen, names = self.executor or from_environment or "ray", self.declared()["executor"].choices
        if chosen not in names and not isinstance(chosen, type):
            raise unknown("executor", chosen, names, f" in {EXECUTOR_VARIABLE}" * bool(from_environment))
        return chosen

    def check(self) -> None:
        if self.executor and self.chosen_executor == "inline":
            self.refuse("address", goes_with="--executor ray")


class OutputOptions(Options):
    title = "Output"
    is_stored = False

    out: FilePath | None = Field(default=None, description="The run folder. By default it is a new one in runs/.")
    overwrite: Switch = Field(default=False, description="Replace the run that is in that folder.")


class SearchOptions(
    DataOptions,
    FileOptions,
    HomeOptions,
    TuningOptions,
    SimilarityOptions,
    CountOptions,
    ExecutorOptions,
    OutputOptions,
):
    """The parameters of `hdatune.search`, and the flags of `hdatune search`."""

    def check(self) -> None:
        super().check()
        if self.similarity is not None:
            self.refuse("provider", "endpoint", "counting", goes_with="counts, not with --similarity")
        if self.task is not None:
            own_data = ("source", "target", "test_fraction", "id_column", "category")
            self.refuse(*own_data, goes_with="your own data, not with --task")
        elif self.target is None:
            raise InputError("Name a task, as in --task zer-fac, or give your own data with --target and --source.")
        else:
            self.refuse("data_dir", "labelled_days", goes_with="--task")


class ResumeOptions(ExecutorOptions):
    """The parameters of `hdatune.resume`, and the flags of `hdatune resume`."""

    title = "Search"

    run: FilePath = Field(kw_only=False, description="The folder of a search that was cut short, or is to be extended.")
    candidates: CandidateCount = Field(default=None, description="A new, larger total, which extends the search.")
    time_limit: float | None = Field(
        default=None, gt=0, description="A new limit in seconds, or inf. By default the search's own starts anew."
    )
    source: Data | Sequence[Data] | None = Field(
        default=None, description="The sources, if their files have moved or they came from Python."
    )
    target: Data | None = Field(default=None, description="The target, if its file has moved or it came from Python.")
