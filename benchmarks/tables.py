"""How fast, and in how much memory, track tables are read and replayed: python benchmarks/tables.py [ROWS]

The tables are synthetic: 2,000 vessels at 10 knots, each reporting every 10 s. ROWS is the size of the plain table,
and the others have a tenth of it. Equal digests mean the same reports in the same order.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
import zlib
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np

from forepeak import Config, read_reports, replay_records

VESSELS, EVERY_S, SOG_KN, CIRCLE_NM = 2000, 10, 10, 20
LAYOUTS = {
    "plain": ("mmsi,time,lat,lon,sog,cog", "{mmsi},{iso}Z,{lat:.6f},{lon:.6f},10.0,{cog:.1f}"),
    "NOAA": (
        "MMSI,BaseDateTime,LAT,LON,SOG,COG,Heading,VesselName,IMO,CallSign,VesselType,Status,Length,Width,Draft,Cargo,"
        "TransceiverClass",
        "{mmsi},{iso},{lat:.5f},{lon:.5f},10.0,{cog:.1f},511.0,SHIP {mmsi},IMO9000001,AB12,70,0,180,28,9.1,70,A",
    ),
    "Danish": (
        "# Timestamp,Type of mobile,MMSI,Latitude,Longitude,Navigational status,ROT,SOG,COG,Heading,IMO,Callsign,Name,"
        "Ship type,Cargo type,Width,Length,Type of position fixing device,Draught,Destination,ETA,Data source type,"
        "A,B,C,D",
        "{day_first},Class A,{mmsi},{lat:.6f},{lon:.6f},Under way using engine,0.0,10.0,{cog:.1f},,9000001,AB12,"
        "SHIP {mmsi},Cargo,,28,180,GPS,9.1,KIEL,,AIS,150,30,14,14",
    ),
}


def write_table(path: Path, layout: str, rows: int, shuffled: bool) -> None:
    """Each vessel sails a wide circle of her own near the equator."""
    header, line = LAYOUTS[layout]
    rng = np.random.default_rng(0)
    centre_lat, centre_lon, start = rng.uniform((-2, -20, 0), (2, -16, 2 * np.pi), (VESSELS, 3)).T
    with path.open("w") as file:
        print(header, file=file)
        for part in np.array_split(rng.permutation(rows) if shuffled else np.arange(rows), rows // 50_000 + 1):
            vessels, seconds = part % VESSELS, part * EVERY_S // VESSELS
            bearings = start[vessels] + seconds / 3600 * SOG_KN / CIRCLE_NM
            columns = (
                219000000 + vessels,
                np.datetime_as_string(np.datetime64("2024-01-01T00:00:00") + seconds),
                centre_lat[vessels] + CIRCLE_NM / 60 * np.cos(bearings),
                centre_lon[vessels] + CIRCLE_NM / 60 * np.sin(bearings),
                (np.degrees(bearings) + 90) % 360,
            )
            for mmsi, iso, lat, lon, cog in zip(*(column.tolist() for column in columns), strict=True):
                day_first = f"{iso[8:10]}/{iso[5:7]}/{iso[:4]} {iso[11:]}"
                file.write(line.format(mmsi=mmsi, iso=iso, day_first=day_first, lat=lat, lon=lon, cog=cog) + "\n")


def read(path: Path) -> str:
    reports, digest = read_reports([path]), 0
    while batch := list(islice(reports, 1000)):
        digest = zlib.crc32(msgspec.msgpack.encode(batch), digest)
    return f"digest {digest:08x}"


def replay(path: Path) -> str:
    summaries = (record for record in replay_records([path], Config()) if record["event"] == "summary")
    return f"{sum(summary['health']['reports'] for summary in summaries):,} reports"


def measured(job: Callable[[Path], str], path: Path) -> tuple[str, float, float]:
    started, outcome = time.process_time(), job(path)
    return outcome, time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main(plain_rows: int) -> None:
    print(f"{'job':<8}{'layout':<8}{'order':<10}{'rows':>12}{'CPU s':>8}{'us a row':>10}{'peak MiB':>10}")
    with tempfile.TemporaryDirectory() as folder, multiprocessing.Pool(1, maxtasksperchild=1) as pool:
        path = Path(folder, "tracks.csv")
        for layout, shuffled, rows, jobs in (
            ("NOAA", True, plain_rows // 10, [read]),
            ("Danish", False, plain_rows // 10, [read]),
            ("plain", False, plain_rows, [read]),
            ("plain", True, plain_rows, [read, replay]),
        ):
            pool.apply(write_table, (path, layout, rows, shuffled))
            for job in jobs:
                outcome, cpu_s, peak_mib = pool.apply(measured, (job, path))
                label = f"{job.__name__:<8}{layout:<8}{'shuffled' if shuffled else 'by time':<10}{rows:>12,}"
                print(f"{label}{cpu_s:>8.1f}{cpu_s / rows * 1e6:>10.1f}{peak_mib:>10.0f}  {outcome}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
