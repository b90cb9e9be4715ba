"""Write the manual's generated pages from the code: python -m scripts.make_reference"""

import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from typer.main import get_command

import casas
import hdatune
import searchspaces
from hdatune.cli import app
from hdatune.models.method import OverlapMethod
from hdatune.models.registry import METHODS

ROOT = Path(__file__).parents[1].absolute()
PACKAGES = {"hdatune": hdatune, "casas": casas, "searchspaces": searchspaces}
NOTICE = "<!-- Written by `python -m scripts.make_reference`. Change the code, not this page. -->"
LISTS = ("Parameters", "Attributes", "Returns", "Yields", "Raises", "Warns")
METHODS_INTRODUCTION = """These are the names that `--method` and a space accept, in the order that breaks ties.
[The methods](../explanation/methods.md) explains them, and [Spaces](spaces.md) explains the YAML and the
[parameters that methods share](spaces.md#parameters-that-methods-share)."""


def prose(text: str) -> str:
    """Keep code spans, and escape whatever else Markdown would take for markup."""
    parts = re.split(r"`+([^`]+)`+", text)
    return "".join(f"`{p}`" if n % 2 else re.sub(r"[*<\[|]|(?<!\w)_", r"\\\g<0>", p) for n, p in enumerate(parts))


def fenced(code: str, language: str = "text") -> str:
    """Python is fenced as text too, since `ruff format` would rewrite it."""
    return f"```{language}\n{textwrap.dedent(code).strip(chr(10))}\n```"


def sections(thing: Any) -> dict[str, str]:
    """Split a NumPy-style docstring at its headings. What comes before the first has the heading ''."""
    parts = ["", *re.split(r"(?m)^(\w.*)\n-{3,}\n", inspect.getdoc(thing) or "")]
    return dict(zip(parts[::2], parts[1::2], strict=True))


def docstring(thing: Any) -> Iterator[str]:
    for heading, body in sections(thing).items():
        yield f"**{heading}**" * bool(heading)
        if heading in LISTS:
            for name, kind, text in re.findall(r"(?m)^(\S.*?)(?: : (.*))?$((?:\n+ .*)*)", body):
                described = f" ({kind})" * bool(kind) + f": {' '.join(text.split())}" * bool(text)
                yield f"- `{name}`{prose(described)}"
        else:
            for part in body.strip("\n").split("\n\n"):
                yield fenced(part) if part.startswith((">>>", "  ")) else prose(part)


def members(thing: Any) -> dict[str, Any]:
    """Return the functions behind a class's public methods and properties, leaving out scikit-learn's own."""
    found = {name: getattr(thing, name, None) for name in dir(thing) if inspect.isclass(thing) and name[0] != "_"}
    found = {name: inspect.unwrap(getattr(m, "fget", getattr(m, "__func__", m))) for name, m in found.items()}
    return {name: f for name, f in found.items() if inspect.isfunction(f) and f.__module__.split(".")[0] in PACKAGES}


def parameters(thing: Any) -> list[inspect.Parameter]:
    """Annotations are left out: they print differently in each Python, and the docstring has the types."""
    if inspect.isclass(thing) and not inspect.isfunction(thing.__init__):
        return []
    found = inspect.signature(thing).parameters.values()
    return [each.replace(annotation=each.empty) for each in found if each.name not in ("self", "cls")]


def entry(level: str, name: str, thing: Any, is_property: bool = False) -> list[str]:
    call = name + ("" if is_property else str(inspect.Signature(parameters(thing))))
    call = re.sub(r" at 0x\w+", "", textwrap.fill(call, 90, subsequent_indent="    ", break_on_hyphens=False))
    return [f"{level} `{name}`", fenced(call), *docstring(thing)]


def link(name: str, target: str, page: str = "") -> str:
    return f"[`{name}`]({page}#{target.lower().replace('.', '').replace(' ', '-')})"


def package_page(package: ModuleType) -> Iterator[str]:
    names, shared = sorted(package.__all__, key=lambda name: (not name.islower(), name.lower())), {}
    yield from [f"# The package `{package.__name__}`", *docstring(package), ", ".join(link(n, n) for n in names)]
    for name, thing in ((name, getattr(package, name)) for name in names):
        yield from entry("##", name, thing) if callable(thing) else [f"## `{name}`", fenced(repr(thing))]
        if found := members(thing):
            yield "Its members are " + ", ".join(link(n, f.__qualname__) for n, f in found.items()) + "."
        for member, function in found.items():
            text = entry("###", function.__qualname__, function, isinstance(getattr(thing, member), property))
            if (owner := function.__qualname__.split(".")[0]) == name:
                yield from text
            elif owner not in names:
                shared[function.__qualname__] = text
    yield from ["## Methods that several classes share"] * bool(shared)
    yield from (part for name in sorted(shared) for part in shared[name])


def commands(command: Any, name: str = "hdatune") -> Iterator[tuple[str, Any]]:
    yield name, command
    for word, child in getattr(command, "commands", {}).items():
        yield from commands(child, f"{name} {word}")


def commands_page() -> Iterator[str]:
    found = dict(commands(get_command(app)))
    yield from ["# Commands", "Each command also takes `--help`.", ", ".join(link(name, name) for name in found)]
    for name, command in found.items():
        text, _, example = inspect.cleandoc(command.help).partition("Example: ")
        yield from [f"## `{name}`", prose(text.strip()), fenced(example, "sh") * bool(example)]
        tables: dict[str, list[str]] = {"Argument or flag": []}
        for each in command.params:
            is_argument = each.param_type_name == "argument"
            usage = each.metavar or each.name.upper() if is_argument else each.opts[-1] + " VALUE" * (not each.is_flag)
            has_default = each.default is not None and each.default is not False
            default = "required" if each.required else f"`{each.default}`" * has_default
            row = f"| `{usage}` | {default} | {prose(each.help or '')} |"
            tables.setdefault(each.rich_help_panel or "Argument or flag", []).append(row)
        for title, rows in tables.items():
            yield "\n".join([f"| {title} | Default | Meaning |", "| --- | --- | --- |", *rows]) * bool(rows)


def methods_page() -> Iterator[str]:
    yield from ["# Methods and their parameters", METHODS_INTRODUCTION, ", ".join(link(n, n) for n in METHODS)]
    for name, method in METHODS.items():
        data = "tables that share columns" if isinstance(method, OverlapMethod) else " or ".join(method.default_on)
        runs = f"A default search on {data} includes it."
        yield f"## `{name}`"
        yield f"{method.summary}. It {'uses' if method.transfers else 'does not use'} the source."
        yield runs if method.default_on else "It runs only when you name it."
        estimator = type(method.build(0))
        if estimator.__name__ in hdatune.__all__:
            yield f"Its estimator, {link(estimator.__name__, estimator.__name__, 'hdatune.md')}, has the mathematics."
        elif estimator.__module__.startswith("hdatune.methods"):
            yield from docstring(estimator)
        rows = [f"| `{parameter}` | {allowed.description} |" for parameter, allowed in method.own_parameters.items()]
        yield "\n".join(["| Parameter | A space may give it |", "| --- | --- |", *rows]) * bool(rows)
        space = (ROOT / "searchspaces" / "default" / f"{name}.yaml").read_text(encoding="utf-8")
        yield from ["Its default space is:", fenced(space, "yaml")]


def pages() -> dict[Path, str]:
    parts = {"commands": commands_page(), "methods": methods_page()} | {n: package_page(p) for n, p in PACKAGES.items()}
    texts = {name: "\n\n".join([NOTICE, *filter(None, each)]) + "\n" for name, each in parts.items()}
    return {ROOT / "docs" / "reference" / f"{name}.md": text for name, text in texts.items()}


if __name__ == "__main__":
    for path, page in pages().items():
        path.write_text(page, encoding="utf-8")
