"""The config that a new installation starts with."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import tomli

from forepeak.api.errors import InputError
from forepeak.config import Config, sample_config


def first_config(file: Path | None, overrides: Sequence[str]) -> str:
    """The text of the file or of the commented defaults, with a line added for each `key=value`."""
    if file or overrides:
        Config.load(file, overrides)
    text = file.read_text("utf-8-sig") if file else sample_config()
    for override in overrides:
        key, _, value = override.partition("=")
        table, _, field = key.strip().partition(".")
        line = f"{field} = {value if _is_toml(f'value = {value}') else json.dumps(value, ensure_ascii=False)}\n"
        if heading := re.search(rf"^\[{re.escape(table)}\].*\n", text, re.MULTILINE):
            text = text[: heading.end()] + line + text[heading.end() :]
        else:
            text += f"\n[{table}]\n{line}"
        if not _is_toml(text):
            raise InputError(f"--set {key} cannot be added, as the config already sets it")
    return text


def _is_toml(text: str) -> bool:
    try:
        tomli.loads(text)
    except tomli.TOMLDecodeError:
        return False
    return True
