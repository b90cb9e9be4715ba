"""Whatever a release made public stays: names, parameters, commands, flags, methods and environment variables.

To hold a new release too, run: python tests/test_released_interface.py tests/stored/interface-v2.json

A snapshot maps each public thing to the facts that users may rely on. What belongs to another thing is written
"owner > part". A fact is recorded only where it is a promise, so a keyword-only parameter has no position.
"""

import ast
import inspect
import json
import re
import sys
import textwrap
from importlib import import_module
from pathlib import Path

import pytest
import typer
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import BaseCrossValidator
from typer.testing import CliRunner

from hdatune.cli import app

PACKAGES = ("hdatune", "casas", "searchspaces")
SNAPSHOTS = sorted(Path(__file__).with_name("stored").glob("interface-v*.json"))
# They bring members of their own, or say how an error is caught.
FOREIGN_BASES = (BaseEstimator, ClassifierMixin, BaseCrossValidator, ValueError, RuntimeError)
PROTOCOLS = {"__call__", "__contains__", "__enter__", "__exit__", "__getitem__", "__iter__", "__len__"}


def only_true(**facts):
    return {name: True for name, holds in facts.items() if holds}


def parameters(owner, function, skip=0):
    for position, each in enumerate(list(inspect.signature(function).parameters.values())[skip:]):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{owner} > {'*args' if each.kind == each.VAR_POSITIONAL else '**kwargs'}", {}
            continue
        facts = {} if each.kind == each.KEYWORD_ONLY else {"position": position}
        facts |= only_true(keyword=each.kind != each.POSITIONAL_ONLY, required=each.default is each.empty)
        yield f"{owner} > {each.name}", facts | ({} if each.default is each.empty else {"default": repr(each.default)})


def is_ours(thing):
    return thing.__module__.partition(".")[0] in PACKAGES


def declared_names(cls):
    """Fields and the attributes that methods set are not in the class's own namespace, so read its source."""
    (definition,) = ast.parse(textwrap.dedent(inspect.getsource(cls))).body
    # scikit-learn adds these to each subclass, and they are its own to change.
    names = {name for name in vars(cls) if not re.fullmatch(r"set_\w+_request|model_config", name)}
    stored = [node for node in ast.walk(definition) if isinstance(node, ast.Attribute) and type(node.ctx) is ast.Store]
    return names | {*inspect.get_annotations(cls)} | {node.attr for node in stored if ast.unparse(node.value) == "self"}


def members(owner, cls):
    yield from ((f"{owner} > is a {base.__name__}", {}) for base in FOREIGN_BASES if issubclass(cls, base))
    for name in sorted({name for base in filter(is_ours, cls.__mro__) for name in declared_names(base)}):
        if name.startswith("_") and name not in PROTOCOLS:
            continue
        key, member = f"{owner} > .{name}", getattr(cls, name, None)
        is_method = inspect.isfunction(member) or inspect.ismethod(member)
        abstract = only_true(required=name in getattr(cls, "__abstractmethods__", ()))
        yield key, {"kind": "method" if is_method else "attribute", **abstract}
        if is_method:
            takes_self = not isinstance(inspect.getattr_static(cls, name), staticmethod | classmethod)
            yield from parameters(key, member, skip=int(takes_self))


def python_names(package):
    module = import_module(package)
    for name in sorted(module.__all__):
        key, thing = f"{package}.{name}", getattr(module, name)
        if inspect.isclass(thing):
            yield key, {"kind": "class"}
            yield from members(key, thing)
            if inspect.isfunction(thing.__init__) or inspect.isfunction(thing.__new__):
                yield from parameters(key, thing)
        elif inspect.isfunction(thing):
            yield key, {"kind": "function"}
            yield from parameters(key, thing)
        else:
            yield key, {}


def commands(key, command):
    yield key, {"kind": "command"}
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        facts = {"kind": each.param_type_name}
        facts |= only_true(required=each.required, repeatable=each.multiple or each.nargs == -1)
        if each in arguments:
            yield f"{key} > {each.name}", facts | {"position": arguments.index(each)}
        else:
            yield from (
                (f"{key} > {flag}", facts | {"switch": each.is_flag}) for flag in each.opts + each.secondary_opts
            )
    for name, subcommand in sorted(getattr(command, "commands", {}).items()):
        yield from commands(f"{key} {name}", subcommand)


def methods():
    for method in json.loads(CliRunner().invoke(app, ["methods", "--json"], catch_exceptions=False).stdout):
        yield f"method {method['name']}", {}
        yield from ((f"method {method['name']} > {name}", {}) for name in method["parameters"])


def environment_variables():
    """Only a name in quotes of its own counts: one within a sentence is merely mentioned."""
    files = [file for package in PACKAGES for file in Path(import_module(package).__file__).parent.rglob("*.py")]
    names = {name for file in files for name in re.findall(r'"(HDATUNE_[A-Z0-9_]+)"', file.read_text("utf-8"))}
    return [(f"${name}", {}) for name in sorted(names)]


def interface():
    names = [entry for package in PACKAGES for entry in python_names(package)]
    return dict([*names, *commands("hdatune", typer.main.get_command(app)), *methods(), *environment_variables()])


def broken_promises(released, current):
    for key, facts in released.items():
        if key not in current:
            yield f"{key} is gone"
            continue
        for fact, value in facts.items():
            if fact != "required" and current[key].get(fact) != value:
                yield f"{key}: {fact} was {value}, and is {current[key].get(fact)}"
    for key, facts in current.items():
        if facts.get("required") and key.rpartition(" > ")[0] in released and "required" not in released.get(key, {}):
            yield f"{key} is now required"


def test_the_released_interface_is_kept():
    current = interface()
    assert SNAPSHOTS
    for file in SNAPSHOTS:
        broken = list(broken_promises(json.loads(file.read_text("utf-8")), current))
        assert not broken, "\n".join([f"Since {file.name}:", *broken])


@pytest.mark.parametrize(
    ("changed", "broken"),
    [
        (lambda a, b=1, *, c=2: None, None),
        (lambda a=0, b=1, c=2, d=3, *, e=4: None, None),
        (lambda a, b=1: None, "f > c is gone"),
        (lambda a, renamed=1, *, c=2: None, "f > b is gone"),
        (lambda a, c=2, b=1: None, "f > b: position was 1, and is 2"),
        (lambda a, *, b=1, c=2: None, "f > b: position was 1, and is None"),
        (lambda a, /, b=1, *, c=2: None, "f > a: keyword was True, and is None"),
        (lambda a, b=1, *, c=3: None, "f > c: default was 2, and is 3"),
        (lambda a, b=1, *, c: None, "f > c is now required"),
        (lambda a, b=1, *, c=2, d: None, "f > d is now required"),
    ],
)
def test_a_signature_may_grow_but_not_change(changed, broken):
    released, current = ({"f": {}, **dict(parameters("f", each))} for each in (lambda a, b=1, *, c=2: None, changed))
    found = list(broken_promises(released, current))
    assert broken in found if broken else not found


if __name__ == "__main__":
    lines = [f"{json.dumps(key)}: {json.dumps(facts)}" for key, facts in interface().items()]
    Path(sys.argv[1]).write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
