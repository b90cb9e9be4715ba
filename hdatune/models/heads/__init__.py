"""Fitted classifiers as plain arrays, so that a saved model needs neither a pickle nor any version of scikit-learn."""

from typing import Any, TypeAlias

from hdatune.methods.overlap.blend import Blend
from hdatune.models.heads.delegate import Delegate
from hdatune.models.heads.forest import Forest
from hdatune.models.heads.kernel import KernelExpansion
from hdatune.models.heads.linear import HingeCode, Linear

Head: TypeAlias = Linear | Forest | HingeCode | KernelExpansion | Blend | Delegate
HEADS: dict[str, Any] = {"linear": Linear, "forest": Forest, "hinge_code": HingeCode, "kernel": KernelExpansion}
