"""Packs the report's page, styles, scripts and data into one HTML text."""

import base64
import gzip
import hashlib
import html
import re
from collections.abc import Iterable
from pathlib import Path
from string import Template
from typing import Any

import msgspec

_PAGE = Path(__file__).parent / "page"
_RADAR = Path(__file__).parent / "radar"
_IMPORT = re.compile(r'^import [^;]+ from "(.+)";\n', re.MULTILINE)


def document(title: str, header: dict[str, Any], tracks: Iterable[dict[str, Any]]) -> str:
    """The data travels as base 64, so that no text from the radio is ever part of the markup."""
    encode = msgspec.json.Encoder(enc_hook=str).encode
    data = encode(header | {"tracks": [msgspec.Raw(encode(track)) for track in tracks]})
    style = "".join(path.read_text("utf-8") for path in (*sorted(_RADAR.glob("*.css")), _PAGE / "report.css"))
    script = "".join(_modules(_PAGE / "report.js", set()))
    return Template((_PAGE / "report.html").read_text("utf-8")).substitute(
        title=html.escape(title),
        policy=f"default-src 'none'; script-src '{_digest(script)}'; style-src '{_digest(style)}'",
        style=style,
        script=script,
        data=base64.b64encode(gzip.compress(data, compresslevel=6, mtime=0)).decode(),
    )


def _modules(path: Path, seen: set[Path]) -> Iterable[str]:
    """A module's source after that of its imports. They come to share one scope, so their names must differ."""
    if path not in seen:
        seen.add(path)
        source = path.read_text("utf-8")
        for name in _IMPORT.findall(source):
            yield from _modules((path.parent / name).resolve(), seen)
        yield _IMPORT.sub("", source)


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
