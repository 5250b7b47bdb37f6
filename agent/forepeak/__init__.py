"""Forepeak's public API. A plugin imports from here and, in its tests, from `forepeak.testing`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from forepeak.api.bridge import Bridge, Entry, EntryField, InputHealth, PluginHealth, View
from forepeak.api.errors import InputError
from forepeak.api.findings import PRIORITIES, Alert, Fact, Finding, Priority, Record, iso_time
from forepeak.api.geometry import KNOT, NM, moved, offset_m, offsets_m, range_bearing, signed_deg, velocity_ms
from forepeak.api.messages import Fix, Jump, Lost, Position, SafetyText, Sentence, Static
from forepeak.api.model import Model
from forepeak.api.picture import Columns, Picture
from forepeak.api.plugin import API_VERSION, Analyser, Input, Output, Plugin, Settings, hookimpl
from forepeak.api.vessel import Particulars, Vessel, ship_category

if TYPE_CHECKING:
    from forepeak.api.outlet import Outlet, host_and_port
    from forepeak.cli.options import LazyGroup, configured
    from forepeak.config import Config
    from forepeak.intake.sentences import checksum, frame_sentence
    from forepeak.recordings.reader import read_reports
    from forepeak.replay import replay_records
    from forepeak.tables import Chunk, Table, csv_writer, parse_time

# Imported on first use, so that `forepeak --help` starts at once.
_LAZY = {
    "Chunk": "forepeak.tables",
    "Config": "forepeak.config",
    "LazyGroup": "forepeak.cli.options",
    "Outlet": "forepeak.api.outlet",
    "Table": "forepeak.tables",
    "checksum": "forepeak.intake.sentences",
    "configured": "forepeak.cli.options",
    "csv_writer": "forepeak.tables",
    "frame_sentence": "forepeak.intake.sentences",
    "host_and_port": "forepeak.api.outlet",
    "parse_time": "forepeak.tables",
    "read_reports": "forepeak.recordings.reader",
    "replay_records": "forepeak.replay",
}

__all__ = [
    "API_VERSION", "KNOT", "NM", "PRIORITIES", "Alert", "Analyser", "Bridge", "Chunk", "Columns", "Config", "Entry",
    "EntryField", "Fact", "Finding", "Fix", "Input", "InputError", "InputHealth", "Jump", "LazyGroup", "Lost", "Model",
    "Outlet", "Output", "Particulars", "Picture", "Plugin", "PluginHealth", "Position", "Priority", "Record",
    "SafetyText", "Sentence", "Settings", "Static", "Table", "Vessel", "View", "checksum", "configured", "csv_writer",
    "frame_sentence", "hookimpl", "host_and_port", "iso_time", "moved", "offset_m", "offsets_m", "parse_time",
    "range_bearing", "read_reports", "replay_records", "ship_category", "signed_deg", "velocity_ms",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'forepeak' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
