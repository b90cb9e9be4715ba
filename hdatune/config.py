"""Every option, once, with its type, default, limits and help.

A field's docstring is its help. One that is added to a group here is at once a flag of the commands, a parameter of
`hdatune.search`, a field of settings.json and an entry in the reference. Read it where it is needed: the object is
passed down whole. This module imports no numerical library, so a command can read its options before it loads one.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BeforeValidator, Field, Strict

from hdatune.errors import InputError, unknown
from hdatune.utils.options import Options, as_list

MOST_CANDIDATES, MOST_MEMBERS = 1_000_000, 16
EXECUTOR_VARIABLE = "HDATUNE_EXECUTOR"
# A built-in task takes none of these.
OWN_DATA_OPTIONS = ("answers", "test_fraction", "id_column", "category", "unlabelled", "group_column")
OWN_HOME_OPTIONS = ("recognise", "habits", "people")

FilePath: TypeAlias = str | Path
# A path, or from Python an object such as a data frame, which is checked where it is read.
Data: TypeAlias = str | Path | Any
# Names, or from Python classes and instances, which are checked where they are found.
Methods: TypeAlias = str | Sequence[Any] | Any | None
Switch: TypeAlias = Annotated[bool, Strict(False), BeforeValidator(lambda value: value or False)]
Provider: TypeAlias = Literal["wordnet", "index", "wikipedia", "mediawiki", "elasticsearch", "opensearch", "serpapi"]
Metric: TypeAlias = Literal["accuracy", "macro_f1", "balanced_accuracy", "roc_auc"]
CandidateCount: TypeAlias = Annotated[int | None, Field(ge=1, le=MOST_CANDIDATES)]


class DataOptions(Options):
    title = "Data"

    task: str | None = Field(default=None, kw_only=False)
    """A built-in task, in place of your own data: two hospitals (cleveland-hungary), digits (zer-fac), reviews (en-fr)
    or CASAS homes (hh102-hh113).
    """
    source: Data | Sequence[Data] | None = None
    """A table or home with many labels. From Python it may be a data frame or a Domain."""
    target: Data | None = None
    """The table or home to build a model for, in any form that a source may have."""
    answers: Data | None = None
    """Labels for parts of the target. For a home they are a table of start,end,activity, of which each line labels its
    own minutes alone. For a table they are rows from `hdatune ask` with their labels filled in.
    """
    mapping: FilePath | Sequence[FilePath] | None = None
    """A file of `hdatune tables map` or `hdatune homes map` that you have corrected. Each source may have one."""
    group_column: str | None = None
    """A column that says whose a table's rows are, such as a person's or a device's. Each group's rows stay together in
    every fold and test part. It is no feature.
    """
    test_fraction: float | None = Field(default=None, gt=0, lt=1)
    """Keep this share of the target's labels out of the search, to test on."""
    data_dir: FilePath | None = None
    """Where to look for the data of a built-in task before downloading it."""
    labelled_days: int | None = Field(default=None, gt=0)
    """The labelled days in each fold of a built-in task on homes. The default is 1."""


class FileOptions(Options):
    title = "Reading files"

    label_column: Annotated[str | Sequence[str], BeforeValidator(lambda names: as_list(names) or "label")] = "label"
    """The column of a table that holds its labels. If the tables differ in it, name one for each source and then one
    for the target.
    """
    id_column: str | Sequence[str] | None = None
    """A column that names the rows. It is copied to the predictions, and is no feature."""
    category: str | Sequence[str] | None = None
    """A column whose numbers are codes for categories, not amounts."""
    dates: Literal["day-first", "month-first", "year-first"] | None = None
    """How dates are written, where a log does not show it."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark, where a file's numbers do not show it."""
    encoding: str | None = None
    """The encoding of the text files, such as cp1252 or utf-16. The default is UTF-8."""
    unlabelled: int | str | None = None
    """The label that marks a table's unlabelled rows, such as 0. An empty label always does, and by default so does -1
    in a file of arrays or in svmlight.
    """
    reading: int = Field(default=2, ge=1, le=2)
    """The version of the rules by which files are read. With 1 they are read as hdatune 0.1.0 read them."""

    def label_columns(self, n_tables: int) -> list[str]:
        names = as_list(self.label_column)
        if len(names) not in (1, n_tables):
            raise InputError("Give --label-column once, or once for each source and then for the target.")
        return names * (n_tables // len(names))


class HomeOptions(Options):
    title = "Homes"

    activities: Data | Sequence[Data] | None = None
    """Whole labelled days of the home, or of the target home: a table of start,end,activity, or lines such as
    7:00-7:30 Eat under a date.
    """
    recognise: str | Sequence[str] | None = None
    """An activity to recognise, in your own words. By default they are the home's labels, or plain English names."""
    sensors: FilePath | None = None
    """A file of `hdatune homes sensors` that you have corrected."""
    words: FilePath | Sequence[FilePath] | None = None
    """A TOML file with more words for rooms, objects and activities."""
    habits: FilePath | None = None
    """A TOML file that adds to the activities and habits of the simulated residents, or changes them."""
    people: int | None = Field(default=None, ge=1, le=6)
    """How many people live in the home. By default it is guessed from the log."""
    no_simulation: Switch = False
    """Do without simulated residents, so that only the homes that you give are sources."""
    timezone: str | None = None
    """The time zone of that home, such as Europe/Amsterdam."""
    source_timezone: str | None = None
    """The time zone of the source homes."""
    ignore: str | Sequence[str] | None = None
    """Leave out the target's sensors whose names match this pattern, such as 'switch.garden_*'."""
    keep: str | Sequence[str] | None = None
    """Use the target's sensors whose names match this pattern, even if they seem to tell nothing of people."""
    causal: Switch = False
    """Predict from the past alone, as a live system must. This sets every method's parameter look_ahead to false."""


class TuningOptions(Options):
    title = "Search"

    method: Methods = None
    """A method that may supply the model: one that `hdatune methods` lists, or your own as module:Class. From Python it
    may be a class or an instance. By default hdatune chooses.
    """
    space: Literal["default", "self-trained", "plain", "paper"] | FilePath | Mapping[Any, Any] = "default"
    """The values that each method's parameters may take, built in or as a YAML file. From Python it may be a dict,
    with plain values or Ray Tune's domains.
    """
    candidates: CandidateCount = None
    """How many candidates to try, controls aside. The default suits the size of the data."""
    candidates_per_method: CandidateCount = None
    """Give each method so many candidates, or all of its space if that has fewer, in place of sharing a total."""
    time_limit: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    """The seconds after which no further candidate starts."""
    average: int | None = Field(default=None, ge=1, le=MOST_MEMBERS)
    """Average up to so many of the best candidates. The default is 4 on tables if hdatune chooses the methods, and
    otherwise 1.
    """
    metric: Metric | None = None
    """The score that chooses the model. The default is accuracy for tables and macro_f1 for homes. Unlike
    scikit-learn's, macro_f1 averages over the true classes alone. roc_auc is the mean of each class against the rest.
    """
    seed: int = Field(default=0, ge=0, le=2**32 - 1)
    """Fixes the candidates, the fits and a table's splits. A home is split by time, whatever the seed."""


class SimilarityOptions(Options):
    title = "Label similarity"

    similarity: Data | None = Field(default=None, exclude=True)
    """Your own similarities from 0 to 1, as a CSV file or from Python a data frame, with the source's labels down and
    the target's across.
    """
    encoder: Literal["all-MiniLM-L6-v2"] | FilePath | None = None
    """Compare names by this sentence encoder, or by the one in a folder."""


class CountOptions(Options):
    title = "Document counts for label similarity"
    is_stored = False

    provider: Provider | str | Any | None = None
    """Where documents are counted. The default is wordnet, which is offline. From Python it may be a CountProvider."""
    endpoint: str | Any | None = None
    """The provider's URL, or the file of an index."""
    contact: str | None = None
    """Your e-mail address or page, which a wiki requires."""
    cache: FilePath | None = None
    """The file of cached counts. By default it is in your cache folder."""
    offline: Switch = False
    """Use cached counts, and never connect."""
    counting: Literal["words", "all-words", "phrase"] | None = None
    """How a label of several words is counted. The default suits the provider."""


class ExecutorOptions(Options):
    title = "Where it runs"
    is_stored = False

    executor: Literal["ray", "inline"] | Any | None = None
    """Run the candidates on Ray Tune, or inline in this process, which gives the same results but does not survive one
    that hangs or crashes. The default is ray, or off a cluster what HDATUNE_EXECUTOR says.
    """
    address: str | None = None
    """The HOST:PORT of a Ray cluster to join, or auto, in place of a private Ray."""
    cpus_per_trial: int = Field(default=1, gt=0)
    """The CPUs, and so the BLAS threads, of each worker."""
    max_concurrent: int | None = Field(default=None, gt=0)
    """The most workers at once. By default there are as many as are of use."""
    candidate_timeout: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    """The seconds after which Ray takes a candidate to have hung. The default is 600 or more."""
    progress: Switch = True
    """Show progress and notes on standard error."""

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


class TrackingOptions(Options):
    title = "Tracking"
    is_stored = False

    tensorboard: FilePath | None = None
    """Write each candidate to this folder as it finishes, for `tensorboard --logdir`."""
    mlflow: str | None = Field(default=None, repr=False)
    """Send each candidate to this MLflow tracking URI as it finishes, such as sqlite:///mlflow.db or http://host:5000."""
    callbacks: Callable | Sequence[Callable] | Any | None = None
    """Is called with each candidate as it finishes, as a dict of the fields of candidates.jsonl and its outer ``fold``.
    It may also be a Callback of Ray Tune.
    """

    def __getstate__(self) -> dict[Any, Any]:
        """They stay in this process: a URI may hold a password, and a callback anything."""
        state = super().__getstate__()
        return state | {"__dict__": state["__dict__"] | dict.fromkeys(TrackingOptions.model_fields)}


class OutputOptions(Options):
    title = "Output"
    is_stored = False

    out: FilePath | None = None
    """The run folder. By default it is a new one in runs/."""
    overwrite: Switch = False
    """Replace the run that is in that folder."""


class SearchOptions(
    DataOptions,
    FileOptions,
    HomeOptions,
    TuningOptions,
    SimilarityOptions,
    CountOptions,
    ExecutorOptions,
    TrackingOptions,
    OutputOptions,
):
    """The parameters of `hdatune.search`, and the flags of `hdatune search`."""

    def check(self) -> None:
        super().check()
        if self.similarity is not None:
            self.refuse("provider", "endpoint", "counting", goes_with="counts, not with --similarity")
        if self.task is not None:
            self.refuse(*OWN_HOME_OPTIONS, goes_with="your own home, not with --task")
            self.refuse("source", "target", *OWN_DATA_OPTIONS, goes_with="your own data, not with --task")
        elif self.target is None:
            raise InputError("Name a task, as in --task zer-fac, or give your own data with --target and --source.")
        else:
            self.refuse("data_dir", "labelled_days", goes_with="--task")
        if self.candidates:
            self.refuse("candidates_per_method", goes_with="no --candidates")
        if self.no_simulation:
            self.refuse("habits", "people", goes_with="simulated residents, not with --no-simulation")

    @classmethod
    def in_settings(cls, settings: dict[str, Any]) -> dict[str, Any]:
        """Return the options of a run. One that is newer than the run has the value under which the run was made."""
        before = {"reading": 1, "no_simulation": True}
        return before | {name: settings[name] for name in cls.model_fields if name in settings}


class PartOptions(DataOptions, FileOptions, HomeOptions):
    """What says which data a search has, and how it is divided."""

    title = "Search"

    seed: int = TuningOptions.model_fields["seed"]  # type: ignore[assignment]

    def for_search(self, **more: Any) -> SearchOptions:
        own = {name: value for name, value in self if name in SearchOptions.model_fields}
        return SearchOptions(**own, **more)


class SplitOptions(PartOptions):
    """The parameters of `hdatune.load_splits`."""

    scaling: Literal["standard", "scale", "maxabs", "unit", "norm", "none"] = "standard"
    """How each domain is scaled, by its training rows. A missing value always gets its column's mean."""


class TrainableOptions(PartOptions, SimilarityOptions, CountOptions):
    """The parameters of `hdatune.trainable`."""

    method: str | Any
    """The method to validate: a name, or a class or instance of your own."""
    metric: Metric | None = TuningOptions.model_fields["metric"]  # type: ignore[assignment]

    def check(self) -> None:
        if len(as_list(self.method)) != 1:
            raise InputError("A trainable validates one method. Make one for each.")


class ResumeOptions(ExecutorOptions, TrackingOptions):
    """The parameters of `hdatune.resume`, and the flags of `hdatune resume`."""

    title = "Search"

    run: FilePath = Field(kw_only=False)
    """The folder of a search that was cut short, or is to be extended."""
    candidates: CandidateCount = None
    """A new, larger total, which extends the search."""
    time_limit: float | None = Field(default=None, gt=0)
    """A new limit in seconds, or inf. By default the search's own starts anew."""
    source: Data | Sequence[Data] | None = None
    """The sources, if their files have moved or they came from Python."""
    target: Data | None = None
    """The target, if its file has moved or it came from Python."""
    method: Methods = None
    """A method of your own that the search has, named or passed again so that its code may run."""
    trust: Switch = False
    """Run the code of the user's own methods that the run names. Do so only if you trust its author."""


class ExperimentOptions(SearchOptions):
    """The parameters of `hdatune.experiment`, and the flags of `hdatune experiment`. Its searches get the others."""

    title = "Experiment"

    task: str | Sequence[str] | None = Field(default=None, kw_only=False)  # type: ignore[assignment]
    """A built-in task."""
    source: Data | Sequence[Data] | None = None
    """A table or home with many labels. Give one for each target, in their order, or one for all of them. Several
    sources of a single target are used together.
    """
    target: Data | Sequence[Data] | None = None
    """A table or home with few labels. Each is a task."""
    method: str | Any | Sequence[str | Any] | None = None
    """A method to compare. The default is those of your --space, or else tb, scp-ecoc and lsdhtl-wia."""
    candidates: CandidateCount = None
    """How many candidates each method gets in each search. The default is 16."""
    seeds: int | None = Field(default=None, gt=0, le=10_000)
    """How many seeds to run, from 0 on. The default is 5."""
    seed: int | Sequence[int] | None = None  # type: ignore[assignment]
    """A seed to run, in place of those."""
    out: FilePath | None = None
    """The folder for the runs and the table. The default is runs/experiment. The same command goes on in it."""
    overwrite: Switch = False
    """Start anew, and remove the runs that are in that folder."""

    def check(self) -> None:
        ExecutorOptions.check(self)
        sources, targets = len(as_list(self.source)), len(as_list(self.target))
        if not targets and (sources or not self.task):
            raise InputError("Name tasks, as in --task zer-fac, or give your own data with --target and --source.")
        if targets > 1 and sources not in (0, 1, targets):
            raise InputError(f"There are {sources} sources for {targets} targets. Give one for each, or one for all.")
        if targets > 1:
            alone = "a single --target (`hdatune compare` joins several experiments)"
            self.refuse("activities", "answers", "sensors", "mapping", goes_with=alone)
        if self.seeds:
            self.refuse("seed", goes_with="no --seeds")
        if self.candidates:
            self.refuse("candidates_per_method", goes_with="no --candidates")


class BenchmarkOptions(ExecutorOptions):
    """The flags of `hdatune benchmark digits`, `reviews` and `casas`."""

    title = "Benchmark"

    task: str | Sequence[str] | None = None
    """A task to run, in place of the paper's."""
    method: str | Sequence[str] | None = None
    """A method to compare, in place of the paper's."""
    runs: int | None = Field(default=None, gt=0)
    """The seeds for each task. The default is 10, and 1 for homes."""
    candidates: CandidateCount = None
    """How many candidates each method gets in each run. The default is 16."""
    quick: Switch = False
    """Make the defaults one run of the first task, with 2 candidates."""
    data_dir: FilePath | None = None
    """Where to look for the data before downloading it."""
    labelled_days: int | None = Field(default=None, gt=0)
    """The labelled days of the target in each of the four folds. The default is 1."""
    out: FilePath | None = None
    """The folder for runs, tables and figures. By default it is in runs/. The same command goes on in it."""
