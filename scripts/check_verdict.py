"""Count the verdicts of default searches on a simulated task, with a source that helps and with one of pure noise.

    python -m scripts.check_verdict [--seeds 40]

Each class has a place in three hidden dimensions, which both domains see through their own random features, under
noise. Exit with 1 if over 5% of the searches with noise say `helped`, or under 80% of the others.
"""

import argparse
import sys
from collections import Counter

import joblib
import numpy as np

from hdatune import Domain
from scripts.measuring import search

CLASSES, HIDDEN = 20, 3
SOURCE_ROWS, SOURCE_FEATURES = 30, 20
LABELLED_ROWS, TEST_ROWS, TARGET_FEATURES = 2, 38, 100


def simulate(seed: int, is_noise: bool) -> tuple[Domain, Domain]:
    random = np.random.default_rng(seed)
    places = random.normal(size=(CLASSES, HIDDEN))

    def domain(rows: int, features: int, signal: float) -> Domain:
        labels = np.repeat(np.arange(CLASSES), rows)
        means = signal * places @ random.normal(size=(HIDDEN, features))
        return Domain(means[labels] + random.normal(size=(len(labels), features)), labels)

    target = domain(LABELLED_ROWS + TEST_ROWS, TARGET_FEATURES, 0.3)
    return domain(SOURCE_ROWS, SOURCE_FEATURES, 0 if is_noise else 1), target


def judge(seed: int, is_noise: bool) -> tuple[str, float]:
    source, target = simulate(seed, is_noise)
    result, _ = search(source=source, target=target, test_fraction=TEST_ROWS / (LABELLED_ROWS + TEST_ROWS), seed=seed)
    return result["verdict"], result["transfer"] - result["target_only"]


def share_helped(seeds: range, is_noise: bool, jobs: int) -> float:
    verdicts, gains = zip(*joblib.Parallel(jobs)(joblib.delayed(judge)(seed, is_noise) for seed in seeds), strict=True)
    print(f"{'Noise' if is_noise else 'A related source'}: {dict(Counter(verdicts))}, mean gain {np.mean(gains):+.1%}")
    return verdicts.count("helped") / len(seeds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1, help="processes; by default one for each core")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    related, noise = (share_helped(seeds, is_noise, options.jobs) for is_noise in (False, True))
    sys.exit(related < 0.8 or noise > 0.05)
