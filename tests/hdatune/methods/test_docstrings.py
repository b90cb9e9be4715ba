"""The reference manual is made from these docstrings."""

import ast
import inspect
import re

import pytest

import hdatune
from hdatune.methods.baselines.kernel_ridge import KernelRidge
from hdatune.methods.baselines.lda import ShrinkageLDA
from hdatune.methods.transfer.guided_lda import GuidedLDA


def documented():
    public = [getattr(hdatune, name) for name in hdatune.__all__]
    packages = ("hdatune.methods", "hdatune.webdistance")
    things = [each for each in public if getattr(each, "__module__", "").startswith(packages)]
    things += [GuidedLDA, KernelRidge, ShrinkageLDA]
    methods = [
        method
        for cls in filter(inspect.isclass, things)
        for name, method in inspect.getmembers(cls, inspect.isroutine)
        if not name.startswith("_") and method.__module__.startswith("hdatune")
    ]
    return {each.__qualname__: each for each in things + methods}


@pytest.mark.parametrize("thing", documented().values(), ids=documented())
def test_every_parameter_is_described_in_order_with_its_true_default(thing):
    assert thing.__doc__
    section = inspect.getdoc(thing).partition("Parameters\n----------\n")[2].partition("\n\n")[0]
    entries = re.findall(r"^\*?(\S.*?) : (.*)\n    \S", section, re.MULTILINE)
    kinds = {name: kind for names, kind in entries for name in names.split(", ")}
    parameters = {name: each for name, each in inspect.signature(thing).parameters.items() if name != "self"}
    assert list(kinds) == list(parameters)
    for name, kind in kinds.items():
        stated = kind.replace(", optional", ", default=None").partition(", default=")[2]
        assert parameters[name].default == (ast.literal_eval(stated) if stated else inspect.Parameter.empty), name
