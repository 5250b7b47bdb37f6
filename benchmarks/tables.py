"""How fast, and in how much memory, track tables are read: python benchmarks/tables.py [ROWS]

The tables are synthetic: 2,000 vessels, 20 reports a second, in each publisher's layout.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from forepeak.recordings.track_tables import read_track_table

LAYOUTS = {
    "plain": ("mmsi,time,lat,lon,sog,cog", "{mmsi},{iso}Z,{lat:.6f},{lon:.6f},{sog:.1f},{cog:.1f}"),
    "NOAA": (
        "MMSI,BaseDateTime,LAT,LON,SOG,COG,Heading,VesselName,IMO,CallSign,VesselType,Status,Length,Width,Draft,Cargo,"
        "TransceiverClass",
        "{mmsi},{iso},{lat:.5f},{lon:.5f},{sog:.1f},{cog:.1f},511.0,SHIP {mmsi},IMO9000001,AB12,70,0,180,28,9.1,70,A",
    ),
    "Danish": (
        "# Timestamp,Type of mobile,MMSI,Latitude,Longitude,Navigational status,ROT,SOG,COG,Heading,IMO,Callsign,Name,"
        "Ship type,Cargo type,Width,Length,Type of position fixing device,Draught,Destination,ETA,Data source type,"
        "A,B,C,D",
        "{day_first},Class A,{mmsi},{lat:.6f},{lon:.6f},Under way using engine,0.0,{sog:.1f},{cog:.1f},,9000001,AB12,"
        "SHIP {mmsi},Cargo,,28,180,GPS,9.1,KIEL,,AIS,150,30,14,14",
    ),
}


def write_table(path: Path, layout: str, rows: int, shuffled: bool) -> None:
    header, line = LAYOUTS[layout]
    rng = np.random.default_rng(0)
    numbers = rng.permutation(rows) if shuffled else np.arange(rows)
    with path.open("w") as file:
        print(header, file=file)
        for part in np.array_split(numbers, rows // 50_000 + 1):
            times = np.datetime_as_string(np.datetime64("2024-01-01T00:00:00") + part // 20).tolist()
            motions = rng.uniform((54, 10, 0, 0), (57, 13, 20, 359), (len(part), 4)).tolist()
            for number, iso, (lat, lon, sog, cog) in zip(part.tolist(), times, motions, strict=True):
                when = {"iso": iso, "day_first": f"{iso[8:10]}/{iso[5:7]}/{iso[:4]} {iso[11:]}"}
                print(
                    line.format(mmsi=219000000 + number % 2000, lat=lat, lon=lon, sog=sog, cog=cog, **when), file=file
                )


def read(path: Path) -> tuple[int, float, float]:
    """Rows, seconds of CPU, and the peak memory in MiB."""
    started, rows, before = time.process_time(), 0, 0.0
    for utc, _ in read_track_table(path, Counter(), lambda _: None):
        assert utc >= before
        rows, before = rows + 1, utc
    return rows, time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main(rows: int) -> None:
    print(f"{'layout':<8}{'order':<10}{'rows':>12}{'us a row':>10}{'peak MiB':>10}")
    with tempfile.TemporaryDirectory() as folder, multiprocessing.Pool(1, maxtasksperchild=1) as pool:
        path = Path(folder, "tracks.csv")
        for layout, shuffled in (("plain", False), ("plain", True), ("NOAA", True), ("Danish", False)):
            pool.apply(write_table, (path, layout, rows, shuffled))
            count, cpu_s, peak_mib = pool.apply(read, (path,))
            order = "shuffled" if shuffled else "by time"
            print(f"{layout:<8}{order:<10}{count:>12,}{cpu_s / count * 1e6:>10.1f}{peak_mib:>10.0f}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
