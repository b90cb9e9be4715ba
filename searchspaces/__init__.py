"""Search spaces: the built-in YAML files, and the reader for those and the user's own."""

from searchspaces.loader import (
    BUILT_IN,
    SpaceError,
    amendments,
    fixed_space_text,
    home_features,
    load_space,
)
from searchspaces.space import Choice, Dimension, MethodSpace, Range, Space

__all__ = [
    "BUILT_IN",
    "Choice",
    "Dimension",
    "MethodSpace",
    "Range",
    "Space",
    "SpaceError",
    "amendments",
    "fixed_space_text",
    "home_features",
    "load_space",
]
