"""A YAML file that a person wrote, as nodes. Nothing is constructed, and a file past a limit is refused."""

import re
from pathlib import Path

import yaml

LARGEST_BYTES = 2**20
DEEPEST = 20
MOST_VALUES = 200_000


class YamlError(ValueError):
    """The message gives the cause and the remedy."""


def compose(path: Path, loader: type[yaml.SafeLoader] = yaml.SafeLoader) -> yaml.Node | None:
    with path.open("rb") as file:
        content = file.read(LARGEST_BYTES + 1)
    if len(content) > LARGEST_BYTES:
        raise YamlError(f"{path} is past the limit of {LARGEST_BYTES // 2**20} MiB for YAML. Is it the right file?")
    try:
        text = content.decode(yaml.reader.Reader(content).encoding).removeprefix("\ufeff")
        # Text that was copied from a page brings these along.
        text = re.sub(r"(?m)^```\w*", "", text).replace("\xa0", " ")
        _check_size(text, path)
        return yaml.compose(text, loader)
    except yaml.MarkedYAMLError as error:
        raise explained(error, path) from None
    except (yaml.YAMLError, UnicodeError):
        raise YamlError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def explained(error: yaml.MarkedYAMLError, path: Path) -> YamlError:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    remedy = " Use spaces, not tabs." if r"'\t'" in str(error.problem) else ""
    return YamlError(f"{path}, line {line}, is not valid YAML: {error.problem}.{remedy}")


def _check_size(text: str, path: Path) -> None:
    """An alias counts as all that it stands for, since a few lines of them can stand for billions of values."""
    total, sizes = 0, dict[str | None, int]()
    unclosed: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, yaml.SafeLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            unclosed.append((event.anchor, total))
            sizes[event.anchor] = MOST_VALUES + 1  # until it is closed, an alias to it would never end
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = unclosed.pop()
            sizes[anchor] = total - before
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(unclosed) > DEEPEST:
            raise YamlError(f"{path} is past the limit of {DEEPEST} levels of nesting. Check its brackets.")
        if total > MOST_VALUES:
            raise YamlError(f"{path} is past the limit of {MOST_VALUES:,} values, aliases included. Use fewer.")
