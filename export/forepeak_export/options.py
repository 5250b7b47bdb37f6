"""What the commands that train share."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from forepeak import InputError

_Command = TypeVar("_Command", bound=Callable[..., Any])


def out_option(default: str | None, about: str = "The model file to write.") -> Callable[[_Command], _Command]:
    kind = click.Path(dir_okay=False, writable=True, path_type=Path)
    return click.option("--out", type=kind, default=default, show_default=True, help=about, callback=_checked)


def _checked(_context: click.Context, _option: click.Parameter, out: Path | None) -> Path | None:
    """Before training, which may be long, and so that a slip cannot replace the data with a model."""
    if out and out.exists() and out.suffix not in (".onnx", ".bin"):
        raise InputError(f"--out {out} exists, and by its name is no model: choose another")
    folder = (out or Path("model")).parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"--out: cannot write in {folder.absolute()}: {error.strerror}") from error
    return out
