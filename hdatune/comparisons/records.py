"""What one run brings to a comparison: the data that it was on, and the held-out scores of its methods."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from hdatune.errors import InputError, listing
from hdatune.models.candidate import SHUFFLED_SOURCE, TARGET_ONLY, TRANSFER
from hdatune.runs import layout
from hdatune.tasks.datasets import digits, heart, reviews
from hdatune.tasks.identity import digest
from hdatune.utils.storage import read_versioned
from searchspaces import MethodSpace

CONTROLS = {TARGET_ONLY: "chosen target-only", SHUFFLED_SOURCE: "shuffled source"}
WHOLE_SEARCH = "whole search"
TEST_SHARES = dict.fromkeys(digits.TASKS, digits.PART_SIZES[-1] / sum(digits.PART_SIZES))
TEST_SHARES |= dict.fromkeys(heart.TASKS, heart.TEST_SHARE)
TEST_SHARES |= dict.fromkeys(reviews.TASKS, reviews.TEST / reviews.REVIEWS)
# For a single test part of unknown size. The larger the share, the more cautious the test.
CAUTIOUS_SHARE = 0.5


class LeftOut(Exception):
    """A sound run that has nothing to compare. The message says why."""


@dataclass(frozen=True)
class Entry:
    """A method, a control or the whole search, with a score for each held-out fold, or None where it failed.

    ``variant`` has, in words, each setting by which two entries of one name may differ. ``could_use_more`` says that
    its ``candidates`` did not exhaust its space. ``chosen`` is the method behind a control, if there is one fold.
    """

    name: str
    scores: list[float | None]
    variant: dict[str, str | None]
    candidates: int | None = None
    could_use_more: bool = False
    chosen: str | None = None


@dataclass(frozen=True)
class Record:
    """A run, as far as a comparison needs it.

    Runs with the same ``split`` had the same source, target, labelled rows and held-out rows. Runs that share any of
    their ``task_keys`` are of one task, and tasks with the same ``target`` are not independent of one another.
    ``details`` are words that tell tasks of one name apart. ``test_rows`` has the size of each held-out fold, or
    0 if the metric is not defined on it, as ROC AUC is not on one class.
    """

    path: Path
    task: str
    task_keys: list[str]
    details: dict[str, str | None]
    target: str
    split: str
    seed: int
    metric: str
    test_share: float
    test_rows: list[int]
    entries: list[Entry]
    was_cut_short: bool

    @classmethod
    def read(cls, path: Path) -> Self:
        outputs = layout.outputs_folder(path)
        if not (outputs / layout.RESULT).is_file():
            raise LeftOut("they have not finished (`hdatune resume` or `hdatune job collect` goes on)")
        settings = read_versioned(path / layout.SETTINGS, layout.FORMAT_VERSION)
        try:
            return cls._of(path, settings, layout.read_output(outputs / layout.RESULT))
        except (AttributeError, IndexError, KeyError, TypeError) as error:
            raise InputError(f"The run in {path} is damaged ({error!r}). Restore it, or leave it out.") from None

    @classmethod
    def _of(cls, path: Path, settings: dict[str, Any], result: dict[str, Any]) -> Self:
        folds, was_cut_short = result["folds"], result["tried"] < result["planned"]
        if was_cut_short and not settings["time_limit"]:
            raise LeftOut("they were interrupted before their last candidate (`hdatune resume` goes on)")
        if all(fold["held_out"] is None for fold in folds):
            raise LeftOut("they have validation scores but no held-out ones (search with --test-fraction)")
        fraction, days = settings["test_fraction"], settings["labelled_days"] or 1
        protocol = {
            "metric": result["metric"],
            "test": f"test fraction {fraction}" if fraction else "outer folds" * (result["test"] is None) or None,
            "days": f"{days} labelled days" if days > 1 else None,
        }
        places = {"target": settings["target"], "source": listing(settings["source"] or [], room=1000) or None}
        split = digest([settings["inputs"]["target"], _sources(settings)])
        return cls(
            path,
            result["task"],
            [json.dumps([protocol, key]) for key in (split, *_unsplit_data(settings, result))],
            protocol | places,
            _target(settings),
            split,
            settings["seed"],
            result["metric"],
            fraction or (1 / len(folds) if len(folds) > 1 else TEST_SHARES.get(settings["task"], CAUTIOUS_SHARE)),
            [0 if fold["held_out"] is None else fold["rows"] for fold in folds],
            list(_entries(settings, result)),
            was_cut_short,
        )


def _sources(settings: dict[str, Any]) -> list[str]:
    """The user's mappings count, but not the matches that a search finds, which may change with its seed."""
    found = [checksum for name, checksum in sorted(settings["inputs"].items()) if name.startswith("source")]
    return found + [checksum for file in settings.get("mapping") or [] for checksum in _checksums(settings, file)]


def _checksums(settings: dict[str, Any], named: str | None) -> list[str]:
    """Those of the files that an option names: itself, those in its folder, or the workbook of which it is a sheet."""
    path, files = Path(named or "<none>"), settings.get("files", {}).items()
    return [checksum for file, checksum in files if Path(file).is_relative_to(path) or path.is_relative_to(file)]


def _unsplit_data(settings: dict[str, Any], result: dict[str, Any]) -> Iterator[Any]:
    """Yield what identifies a table's data whatever the seed. For a home, the split does: no seed changes it."""
    if result["kind"] == "homes":
        return
    if settings["task"]:
        yield settings["task"]
        return
    sources = [*_sources(settings), *filter(None, [settings.get("group_column")])]
    if "rows" in settings:
        yield [sources, settings["rows"]]
    if files := _checksums(settings, settings["target"]):
        sheet = settings["target"] not in settings["files"] and Path(settings["target"]).name
        answers = _checksums(settings, settings.get("answers"))
        reading = [settings.get(name) or None for name in ("id_column", "category", "unlabelled")]
        yield [sources, files, sheet, answers, settings["label_column"][-1], reading]
    elif "rows" not in settings:  # all that a released run knows of a data frame
        yield [sources, [[each["label"], each["rows"]] for each in result["per_class"]]]


def _target(settings: dict[str, Any]) -> str:
    if settings["task"]:
        return settings["task"].rpartition("-")[2]
    return settings["rows"]["features"] if "rows" in settings else digest(_checksums(settings, settings["target"]))


def _entries(settings: dict[str, Any], result: dict[str, Any]) -> Iterator[Entry]:
    named, folds, plan = settings["method"] or [], result["folds"], settings["plan"]
    places = {name: place for place, name in enumerate(named)}
    eligible = sorted((each for each in plan if each["eligible"]), key=lambda each: places.get(each["method"], 0))
    finalists = [each for each in result["best_by_method"] if each["role"] != SHUFFLED_SOURCE]
    scores = {each["method"]: each["held_out_by_fold"] for each in finalists}
    of_model = [fold["held_out"] for fold in folds]
    if len(eligible) == 1:  # the run's model is that method's, and may be an average of its candidates
        scores = {eligible[0]["method"]: of_model}
    elif not named or (settings["average"] or 1) > 1:
        yield Entry(WHOLE_SEARCH, of_model, _variant(settings, eligible, is_model=True))
    for budget in eligible:
        name, count = budget["method"], budget["count"]
        if name not in scores and result["tried"] < result["planned"]:
            continue  # it may not have had a turn
        variant = _variant(settings, [budget], is_model=len(eligible) == 1)
        could_use_more = count < MethodSpace.restore(budget["space"]).count()
        yield Entry(name, scores.get(name, [None] * len(folds)), variant, count, could_use_more)
    for control, name in CONTROLS.items():
        budgets = [each for each in plan if (each["role"] == TRANSFER) == (control == SHUFFLED_SOURCE)]
        chosen = next((each["method"] for each in result["best_by_method"] if each["role"] == control), None)
        if chosen and any(each["role"] == TRANSFER for each in plan):
            variant = _variant(settings, budgets) | ({"candidates": None} if control == TARGET_ONLY else {})
            yield Entry(name, [fold[control] for fold in folds], variant, chosen=chosen if len(folds) == 1 else None)


def _variant(settings: dict[str, Any], budgets: list[dict[str, Any]], is_model: bool = False) -> dict[str, str | None]:
    """The plainest words come first, since a label has only as many as it needs."""
    methods, comparing = [each["method"] for each in budgets], settings.get("comparing", {})
    is_counted = settings["candidates"] or settings.get("candidates_per_method")
    similarity = comparing.get("similarity") or settings.get("encoder") or comparing.get("provider")
    transfers = any(each["role"] == TRANSFER for each in budgets)
    may_simulate, space = "home" in methods and not settings["task"], settings["space"]
    origins = [origin for name, origin in settings.get(layout.OWN_METHODS, {}).items() if name in methods]
    code = [[origin["checksum"], origin["settings"], *origin.get("later_checksums", [])] for origin in origins]
    return {
        "search": "default search" if not settings["method"] and space in ("default", "self-trained") else None,
        "methods": listing(methods, 3),
        "causal": "causal" if settings["causal"] else None,
        "space": f"space {Path(space).name}",
        "candidates": f"{sum(each['count'] for each in budgets)} candidates" if is_counted else None,
        "average": f"average of {settings['average']}" if is_model and (settings["average"] or 1) > 1 else None,
        "time_limit": f"{settings['time_limit']:g} s" if settings["time_limit"] else None,
        "simulation": "no simulation" if may_simulate and settings.get("no_simulation", True) else None,
        "similarity": f"similarity {Path(similarity).name}" if similarity and transfers else None,
        "code": f"version {digest(code)[:6]}" if code else None,
        "ranges": "ranges " + digest([[each["method"], each["space"]] for each in budgets])[:6],
    }
