"""The places that candidates can be sent to. Each has the name of its option, of its extra and of its library."""

from hdatune.tracking.trackers.base import Tracker
from hdatune.tracking.trackers.mlflow import MLflowTracker
from hdatune.tracking.trackers.tensorboard import TensorBoardTracker

TRACKERS: dict[str, type[Tracker]] = {"tensorboard": TensorBoardTracker, "mlflow": MLflowTracker}
