"""`forepeak decode`."""

import sys
from collections import Counter
from pathlib import Path

import click
import msgspec

from forepeak.api.findings import Record, iso_time
from forepeak.api.messages import Fix, Position, Report, SafetyText, Static
from forepeak.api.vessel import Particulars
from forepeak.cli.options import configured
from forepeak.cli.printing import print_counts, progress_bar
from forepeak.config import Config
from forepeak.recordings.reader import read_reports
from forepeak.replay import UNDATED_BEFORE

# The fields of Particulars as they are printed, without their units.
_PARTICULARS = [name.removesuffix("_m") for name in Particulars.__struct_fields__]


@click.command()
@click.argument("files", nargs=-1, required=True, type=Path)
@click.option("--gnss", is_flag=True, help="Also print what own ship's GNSS and compass say.")
@configured
def decode(config: Config, files: tuple[Path, ...], gnss: bool) -> None:
    """Print the checked AIS reports of raw logs or track tables as JSON lines. An unknown value is null."""
    dropped, reports = Counter[str](), 0
    with progress_bar(files) as progress:
        for utc, report in read_reports(files, dropped, progress):
            if (fields := _fields(report, gnss)) is not None:
                reports += 1
                fields["time"] = iso_time(utc) if utc > UNDATED_BEFORE else None
                sys.stdout.write(msgspec.json.encode(fields).decode() + "\n")
    print_counts(reports, dropped)


def _fields(report: Report, gnss: bool) -> Record | None:
    if type(report) is Position:
        fields = _heading(report.mmsi, report.message_type, report.own) | _motion(report)
        fields |= {"turn": report.turn_deg_min, "nav_status": report.nav_status, "second": report.second}
        return fields | _particulars(report.particulars) if report.particulars else fields
    if type(report) is Static:
        return _heading(report.mmsi, report.message_type, report.own) | _particulars(report.particulars)
    if type(report) is SafetyText:
        message_type = 14 if report.to_mmsi is None else 12
        return _heading(report.mmsi, message_type, report.own) | {"text": report.text, "to_mmsi": report.to_mmsi}
    if type(report) is Fix and gnss:
        return _heading(None, None, True) | _motion(report)
    return None


def _heading(mmsi: int | None, message_type: int | None, own: bool) -> Record:
    return {"mmsi": mmsi, "type": message_type, "time": None, "own": own}


def _motion(of: Position | Fix) -> Record:
    return {"lat": of.lat, "lon": of.lon, "sog": of.sog_kn, "cog": of.cog_deg, "heading": of.heading_deg}


def _particulars(particulars: Particulars) -> Record:
    return dict(zip(_PARTICULARS, msgspec.structs.astuple(particulars), strict=True))
