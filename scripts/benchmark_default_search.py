"""Run the default search on named tasks, and print its test scores, its verdicts and how well it is calibrated.

python -m scripts.benchmark_default_search TASK ... [--seeds 5] [--data-dir DIR]
"""

import argparse
from itertools import product

import joblib
import pandas as pd

from scripts.measuring import calibration, search

SCORES = ["test", "transfer", "target_only", "shuffled_source"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", nargs="+", metavar="TASK")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--data-dir")
    parser.add_argument("--jobs", type=int, default=-1, help="processes; by default one for each core")
    options = parser.parse_args()
    runs = joblib.Parallel(options.jobs)(
        joblib.delayed(search)(task, seed=seed, data_dir=options.data_dir)
        for task, seed in product(options.tasks, range(options.seeds))
    )
    results = pd.DataFrame(result for result, _ in runs)
    means = 100 * results.groupby("task", sort=False)[SCORES].mean()
    means.loc["mean"] = means.mean()
    print(means.round(1).join(pd.crosstab(results["task"], results["verdict"])).to_string())

    rows = pd.concat(predictions for _, predictions in runs)
    print(calibration(rows["label"] == rows["prediction"], rows["confidence"]))


if __name__ == "__main__":
    main()
