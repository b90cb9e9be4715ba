"""Measure how well the offline distance ranks labels, and how fast `hdatune ngd` is. Exit with 1 on a missed target.

python scripts/benchmark_web_distance.py
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from itertools import combinations, combinations_with_replacement
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from hdatune import label_similarity
from hdatune.webdistance.cache import Cache
from hdatune.webdistance.counting import Counter
from hdatune.webdistance.labels import COUNTINGS
from hdatune.webdistance.providers import make_provider
from hdatune.webdistance.words import label_words

GROUPS = json.loads(Path(__file__).with_name("label_groups.json").read_text())
LEAST_AUC = 0.77
MOST_SECONDS = 1.0
TIMED_LABELS = [label for group in GROUPS["development"].values() for label in group][:42]


def aucs(part: str) -> dict[str, tuple[float, float]]:
    """The chance that a pair from one group outranks a pair from two: among all pairs, and those that share no word."""
    group_of = {label: group for group, labels in GROUPS[part].items() for label in labels}
    pairs = list(combinations(group_of, 2))
    related = np.array([group_of[a] == group_of[b] for a, b in pairs])
    words = [(set(label_words(a)), set(label_words(b))) for a, b in pairs]
    scores = {"shared words": np.array([len(a & b) / len(a | b) for a, b in words])}
    for counting in COUNTINGS:
        matrix = label_similarity(group_of, group_of, counting=counting)
        scores[counting] = np.array([matrix.loc[pair] for pair in pairs])
    apart = scores["shared words"] == 0
    return {
        name: (roc_auc_score(related, each), roc_auc_score(related[apart], each[apart]))
        for name, each in scores.items()
    }


def ranks_well() -> bool:
    measured = {part: aucs(part) for part in ("development", "held_out")}
    for part, by_name in measured.items():
        print(f"AUC on {sum(map(len, GROUPS[part].values()))} {part} labels: all pairs, pairs that share no word")
        for name, (overall, apart) in by_name.items():
            print(f"  {name}: {overall:.3f}, {apart:.3f}")
    held_out = measured["held_out"]
    return held_out["words"][0] >= max(LEAST_AUC, held_out["shared words"][0])


def command_seconds(*options: str) -> float:
    times = []
    for _ in range(9):
        started = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "hdatune", "ngd", *TIMED_LABELS, *options], check=True, capture_output=True
        )
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def is_fast() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        # WordNet's counts stand in for a wiki's, in a cache that is thrown away. Nothing is asked of the endpoint.
        path, endpoint = str(Path(folder, "counts.sqlite")), "http://127.0.0.1:9/api.php"
        wordnet, source = make_provider(None, None, None), Counter(make_provider("wikipedia", endpoint, None)).source
        words = sorted({word for label in TIMED_LABELS for word in label_words(label)})
        with closing(Cache(path, create=True)) as cache, cache.transaction():
            snapshot = cache.snapshot_near(source, wordnet.size())
            for pair in combinations_with_replacement(words, 2):
                cache.put(snapshot, tuple(set(pair)), wordnet.count(pair))
        cached = command_seconds("--provider", "wikipedia", "--endpoint", endpoint, "--cache", path, "--offline")
    offline = command_seconds()
    print(
        f"hdatune ngd on {len(TIMED_LABELS)} labels, the whole command: offline {offline:.2f} s, cached {cached:.2f} s"
    )
    return max(offline, cached) < MOST_SECONDS


if __name__ == "__main__":
    sys.exit(not all([ranks_well(), is_fast()]))
