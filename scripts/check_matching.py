"""Measure how well the columns of two real tables are matched once one of them is rewritten.

Run as `python -m scripts.check_matching [SOURCE.csv:TARGET.csv ...]`. Each pair must spell its shared columns alike.
The heart tables and four of scikit-learn's, each cut into two unlike populations, are always used. In every draw, each
table loses another quarter of the columns, so that most columns without a partner have a tempting wrong one. The
rewritings are simulated.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from sklearn import datasets

from hdatune.tasks.datasets import heart
from hdatune.tasks.tables.labelled import read_labelled
from hdatune.tasks.tables.matching.sharing import express, match_tables

Random = np.random.Generator
# A rewriting takes the source and the target. It returns the source, and the old name of each column that stays itself.
Rewritten = tuple[pd.DataFrame, dict[str, str]]
CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "яюэщшчцхфутсрпонмлкизжедгв")


def pairs(named: list[str]) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    yield pd.read_csv(heart.FOLDER / "cleveland.csv"), pd.read_csv(heart.FOLDER / "hungary.csv")
    loaders = datasets.load_breast_cancer, datasets.load_wine, datasets.load_iris
    for load in (*loaders, partial(datasets.load_diabetes, scaled=False)):
        data, random = load(as_frame=True), np.random.default_rng(0)
        table = data.data.rename(columns=lambda name: name.removesuffix(" (cm)").replace(" ", "_"))
        is_high = data.target > data.target.median() - 0.5
        # One population has two thirds of one class, and a third of the other.
        is_source = random.random(len(table)) < np.where(is_high, 2 / 3, 1 / 3)
        table = table.assign(label=np.where(is_high, "high", "low"))
        yield table[is_source], table[~is_source]
    for pair in named:
        source, target = map(pd.read_csv, pair.split(":"))
        yield source, target


def renamed(spell: Callable[[list[str], Random], str], source: pd.DataFrame, _: object, random: Random) -> Rewritten:
    names = {spell(name.split("_"), random): name for name in source}
    return source[list(names.values())].set_axis(list(names), axis=1), names


def respelt(words: list[str], random: Random) -> str:
    camel = words[0] + "".join(map(str.title, words[1:]))
    styles = [" ".join(words).title(), camel, "-".join(words).upper(), ".".join(words), "".join(words)]
    return str(random.choice([*styles, " ".join(words[::-1]), " ".join(words).replace("e", "é") + " [a/b]"]))


def abbreviated(words: list[str], random: Random) -> str:
    skeleton = "_".join(word[0] + "".join(c for c in word[1:] if c not in "aeiou") for word in words)
    initials = words[0] + " " + "".join(word[0] for word in words[1:]).upper() if len(words) > 2 else words[0][:5]
    styles = ["_".join(word[:4] for word in words), "".join(word[:3] for word in words), skeleton]
    return str(random.choice(styles + [initials] * (len(words) != 2)))


def converted(factors: list[float], digits: int, source: pd.DataFrame, _: object, random: Random) -> Rewritten:
    """A third of the amounts get another unit, and keep so many significant ``digits``."""
    amounts = [name for name in source.select_dtypes("number") if source[name].nunique() > 15]
    for name in random.permutation(amounts)[: max(len(amounts) // 3, 1)]:
        scaled = source[name] * random.choice(factors)
        source = source.assign(**{name: scaled.round(digits - 1 - int(np.log10(scaled.abs().quantile(0.99))))})
    return source, {name: name for name in source}


def recoded(source: pd.DataFrame, _: object, random: Random) -> Rewritten:
    """Words become codes in no order, 0 and 1 become no and yes or 2 and 1, and other codes move up by one."""
    for name in source:
        values = sorted(source[name].dropna().unique())
        if values == [0, 1]:
            source = source.assign(**{name: source[name].map([{0: "No", 1: "Yes"}, {0: 2, 1: 1}][random.integers(2)])})
        elif len(values) < 16 and isinstance(values[0], str):
            codes = dict(zip(values, random.permutation(len(values)), strict=True))
            source = source.assign(**{name: source[name].map(codes)})
        elif len(values) < 6:
            source = source.assign(**{name: source[name] + 1})
    return source, {name: name for name in source}


def with_impostor(source: pd.DataFrame, target: pd.DataFrame, random: Random) -> Rewritten:
    """A shared column's name is given to the values of another, which the target lacks."""
    name = random.choice([name for name in source if name in target])
    other = random.choice([name for name in source if name not in target])
    source = source.drop(columns=name).rename(columns={other: name})
    return source, {each: each for each in source if each != name}


REWRITINGS: dict[str, Callable[..., Rewritten]] = {
    "As they are": partial(renamed, lambda words, _: "_".join(words)),
    "Other case, order, separators, accents": partial(renamed, respelt),
    "Abbreviated": partial(renamed, abbreviated),
    "With a further word": partial(renamed, lambda words, _: " ".join(["measured", *words])),
    "In an unknown language": partial(renamed, lambda words, _: " ".join(words).translate(CYRILLIC)),
    "Known factors, unrounded": partial(converted, [2.54, 0.3048, 1000, 0.01, 60], 9),
    "Known factors, three digits": partial(converted, [2.54, 2.20462, 1000, 0.01, 60], 3),
    "Unknown factors, three digits": partial(converted, [3.7, 0.13, 38.67, 430], 3),
    "Other codes": recoded,
    "One name with another meaning": with_impostor,
}


def count(source: pd.DataFrame, target: pd.DataFrame, rewrite: Callable, random: Random) -> Counter[str]:
    """A match is whole if the values that it gives are the source's own again, to a quarter of their size."""
    common = random.permutation([name for name in target if name in source and name != "label"])
    lost = max(len(common) // 4, 1)
    source, target = source.drop(columns=common[:lost]), target.drop(columns=common[lost : 2 * lost])
    written, truth = rewrite(source.drop(columns="label"), target, random)
    ours, theirs = (read_labelled(each, "target") for each in (written.assign(label=source["label"]), target))
    matching = match_tables("source", ours, theirs, np.arange(len(target)))
    counts = Counter(shared=sum(name in target for name in truth.values()), matched=len(matching.shared))
    right = [truth[match.source] for match in matching.shared if truth.get(match.source) == match.target]
    counts["right"] = len(right)
    if not right:
        return counts
    X = pd.DataFrame(express(ours, theirs, matching).X, source.index, theirs.schema.feature_names)
    for name in right:
        if name in X:
            errors, size = (X[name] - source[name]).abs(), source[name].abs()
            counts["whole"] += bool(errors.mean() <= 0.25 * size.mean())
        else:
            hot = X.filter(regex=f"^{name}=").fillna(0)
            counts["whole"] += (hot.idxmax(axis=1) == name + "=" + source[name])[hot.any(axis=1)].mean() > 0.95
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="*")
    parser.add_argument("--draws", type=int, default=4)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for number, pair in enumerate(pairs(arguments.pairs)):
        for title, rewrite in REWRITINGS.items():
            for seed in range(arguments.first_seed, arguments.first_seed + arguments.draws):
                source, target = pair[:: -1 if seed % 2 else 1]
                totals[title] += count(source, target, rewrite, np.random.default_rng([seed, number]))
    print(
        "| Rewriting | Shared columns | Precision | Recall | Right unit or codes |\n| --- | ---: | ---: | ---: | ---: |"
    )
    for title, own in [*totals.items(), ("All", sum(totals.values(), Counter()))]:
        shares = own["right"] / own["matched"], own["right"] / own["shared"], own["whole"] / own["right"]
        print(f"| {title} | {own['shared']:,} | {' | '.join(f'{100 * share:.1f}' for share in shares)} |")


if __name__ == "__main__":
    main()
