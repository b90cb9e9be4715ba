"""The libraries that only the live mode needs."""

from importlib.util import find_spec

from hdatune.errors import InputError

MODULES = ("paho", "python_multipart", "starlette", "uvicorn", "websockets")


def require_extra(command: str) -> None:
    if not all(map(find_spec, MODULES)):
        raise InputError(f'`hdatune {command}` needs the extra live. In a clone of hdatune, run pip install ".[live]".')
