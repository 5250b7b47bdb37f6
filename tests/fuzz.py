"""Coverage-guided fuzzing of every parser: python tests/fuzz.py [TARGET...] [--seconds N] [--corpus DIR]

Any exception but InputError is a finding. Its input is saved in the corpus folder, and `--replay FILE` runs it again.
"""

import argparse
import functools
import gzip
import io
import itertools
import lzma
import math
import re
import subprocess
import sys
import tempfile
import warnings
import zipfile
import zlib
from collections import Counter
from contextlib import nullcontext, suppress
from pathlib import Path

import msgspec
import numpy as np

if FUZZING := __name__ == "__main__" and "--child" in sys.argv:
    import atheris

with atheris.instrument_imports(["forepeak", "forepeak_plugins", "forepeak_shore"]) if FUZZING else nullcontext():
    from forepeak import Config, Fix, InputError, Position, Table, checksum, csv_writer, iso_time, read_reports
    from forepeak.config import sample_config
    from forepeak.intake.decoder import Decoder
    from forepeak.intake.lines import LineSplitter
    from forepeak.plugins.registry import Registry
    from forepeak.replay import Replay
    from forepeak.testing import Scenario, ais_sentences
    from forepeak.uplink.protocol import Link
    from forepeak_plugins.flow.counts import read_counts
    from forepeak_plugins.flow.forecaster import Forecaster, lack_of_history
    from forepeak_plugins.zones.areas import Chart, as_geojson, read_zones
    from forepeak_shore.batch import read_batch, unpack
    from forepeak_shore.store.database import Database
    from forepeak_shore.store.ingest import store
    from forepeak_shore.store.tokens import issue

    CONFIG = Config.of({"flow.gates": [{"name": "gate", "ends": [[50, -1.1], [50, -0.9]]}]})
    REGISTRY = Registry.load(CONFIG)

NOON = 1_711_368_000
ENGINE_ONE_IN = 8
"""The engine costs a hundred times what a parser does, so only a share of the inputs go on to it."""
SHIP_NUMBERS = itertools.count()
FORECASTER = Forecaster()
INSTRUMENTS = b"""$GPRMC,120000,A,5000.000,N,00100.000,W,10.0,0.0,250324,,,A*
$GPGGA,120001.5,5000.003,N,00100.000,W,1,08,1.0,5,M,,,,*
$GPGLL,5000.006,N,00100.000,W,120002,A,A*
$GPVTG,0.0,T,,M,10.0,N,,K,A*
$HEHDT,1.5,T*
$GPZDA,120003,25,03,2024,,*
$WIMWV,20,R,35.5,N,A*
$WIMWD,200,T,,M,,N,18.0,M*
$AIALR,120000.00,002,A,V,AIS: Antenna^2C fault*
$AIALF,2,1,1,120000.00,B,W,V,,3008,1,1,0,Transmitter*
$AIALF,2,2,1,,,,,,3008,1,1,0,Check the antenna*
$AIALC,01,01,00,1,,3008,1,1*
$AITXT,01,01,25,AIS: internal GNSS in use*""".splitlines(keepends=True)


def mended(data):
    """With every checksum right, or hardly any change would get past it."""
    return re.sub(rb"([!$])([^!$*\r\n]*)\*\w{0,2}", lambda m: b"%s%s*%02X" % (m[1], m[2], checksum(m[2])), data)


def check_ranges(utc, report):
    assert utc >= 0 and iso_time(utc)
    if type(report) in (Position, Fix):
        assert (report.lat, report.lon) == (None, None) or (abs(report.lat) <= 90 and abs(report.lon) <= 180)
        assert 0 <= (report.sog_kn or 0) < 1023
        assert 0 <= (report.cog_deg or 0) < 360 and 0 <= (report.heading_deg or 0) < 360


def keep_watch(reports):
    """The engine contains an analyser's exception, so it must be asked for."""
    replay = Replay(reports, CONFIG, REGISTRY, facts=("prediction", "tonnage", "risk", "flow"))
    for records in replay.ticks():
        msgspec.json.encode(records)
    failures = {plugin.name: plugin.last_error for plugin in replay.engine.view().plugins if plugin.last_error}
    assert not failures, failures


def sentences(data, path):
    """The wire: lines, fragments, AIS and GNSS fields, then the engine and every analyser."""
    lines, decoder, reports = LineSplitter(Counter()).feed(mended(data) + b"\n"), Decoder(Counter()), []
    for utc, line in enumerate(lines, NOON):
        if report := decoder.decode(line, utc):
            check_ranges(utc, report)
            reports.append((utc, report))
    if zlib.crc32(data) % ENGINE_ONE_IN == 0:
        keep_watch(reports)


def sentence_seeds():
    place = {"lat": 50.01, "lon": -1, "speed": 10, "course": 180}
    hull = {"shipname": "ALPHA", "ship_type": 70, "to_bow": 90, "to_stern": 30, "to_port": 9, "to_starboard": 9}
    own = ais_sentences(own=True, type=1, mmsi=235000001, lat=50, lon=-1, speed=10)
    target = ais_sentences(type=1, mmsi=244000002, **place)
    others = [ais_sentences(type=kind, mmsi=244000002, **place, **hull) for kind in (1, 4, 5, 9, 18, 19, 21, 27)]
    others += [ais_sentences(type=24, partno=part, mmsi=244000002, **hull) for part in (0, 1)]
    others += [ais_sentences(type=kind, mmsi=970010001, dest_mmsi=235000001, text="SART TEST") for kind in (12, 14)]
    others += [ais_sentences(type=1, mmsi=972000001, status=14, **place), *INSTRUMENTS, b"".join(INSTRUMENTS)]
    return [own + target + other.rstrip() + b"\n" + own + target for other in others]


def recording(data, path):
    """A file of any packing, as a raw log with its stamps or as a track table."""
    path.write_bytes(mended(data))
    reports = list(read_reports([path]))
    for utc, report in reports:
        check_ranges(utc, report)
    return reports


def log_seeds():
    report = ais_sentences(type=1, mmsi=244000002, lat=50, lon=-1).strip()
    stamps = [
        b"\\s:mast,c:1711368000*00\\%s", b"%s,d-106,r003669946,1711368000", b"1711368000.5 %s", b"1711368000000;N;%s",
        b"2024-03-25T14:00:00+02:00, %s", b"03/25/2024 01:00:00 PM;%s", b"25.03.2024 12:00:00 %s",
        b"25 Mar 2024 12:00:00 %s", b'2024-03-25T12:00:00.000Z,AIS,,"%s"',
        b"$PGHP,1,2024,3,25,12,0,0,0,219,,2190067,1,62*\n%s",
    ]  # fmt: skip
    logs = [mended(stamp % report + b"\n") * 2 for stamp in stamps] + [b"".join(INSTRUMENTS[:6])]
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("log.nmea"), logs[0], zipfile.ZIP_DEFLATED)
    return [*logs, gzip.compress(logs[0], mtime=0), lzma.compress(logs[0], preset=0), zipped.getvalue()]


def tracks(data, path):
    """Tables let through values that the wire cannot carry, so theirs go on to the engine as well."""
    reports = recording(data, path.with_suffix(".csv"))
    assert all(earlier[0] <= later[0] for earlier, later in itertools.pairwise(reports))
    if zlib.crc32(data) % ENGINE_ONE_IN == 0 and reports and reports[-1][0] - reports[0][0] < 60:
        keep_watch(reports)


def track_seeds():
    tables = [
        "mmsi,time,lat,lon,sog,cog,heading\n244000002,2024-03-25T12:00:09Z,50.5,-1.25,10.1,0,0\n"
        "244000002,2024-03-25T12:00:00Z,50.5,-1.25,102.3,360,511",
        "MMSI,BaseDateTime,LAT,LON,SOG,COG,VesselName,IMO,CallSign,VesselType,Status,Length,Width,Draft,TransceiverClass"
        "\n366000001,2024-03-25T12:00:00,40,-74,5,-139.6,ALPHA,IMO9000001,WX1,70.0,0,120,18,6.5,A",
        "# Timestamp,Type of mobile,MMSI,Latitude,Longitude,Navigational status,ROT,Ship type,Destination,A,B,C,D\n"
        "01/02/2024 12:00:00,Class A,219000001,55,12,At anchor,-1.1,Tanker,KIEL,80,20,0,16",
        '"timestamp";"msgid";"targetType";"mmsi";"lat";"long";"name"\n1711368000500;18;"B";230000001;60,1;24,9;"BRAVO"',
    ]
    return [table.encode() for table in tables]


def tables(data, path):
    """Headers, numbers, times and words, the writer, and counts through to their forecast."""
    path.write_bytes(data)
    with Table(path, ["time"], ["count", "length", "kind"], units={"length": "m"}) as table:
        for chunk in table:
            assert not np.isinf(chunk.numbers("length")).any()
            assert np.isfinite(chunk.times("time")).all()
            chunk.choices("kind", {"cargo": 1, "oil tanker": 2})
            csv_writer(written := io.StringIO()).writerows(chunk.rows())
            assert not written.getvalue().startswith(("=", "@"))
    series = read_counts(path)
    if len(series.values) < 5000 and not lack_of_history(series):
        likely, low, high, _ = FORECASTER.ahead(series)
        assert ((low >= 0) & (low <= likely) & (likely <= high) & (high < math.inf)).all()


def table_seeds():
    days = "".join(f"2024-03-{day:02},{day % 7}\n" for day in range(1, 25))
    texts = [
        f"time,count\n{days}",
        "Counts\n\nTime;Count;Length (m);Kind\nUTC;;m;\n25.03.2024 12:00;1.234,5;12,5;Cargo\n1711371600;n/a;1e2;-\n",
        'time,count,length\n"Mar 25, 2024 1:00 PM",3,"1,200"\n25/03/2024 14:00+00:00,1,\n25-Mar-24,2,1 000\n',
        "time\tcount\n20240325\t1\n2024-03-26T00:00:00.5Z\t2\n",
    ]
    return [text.encode() for text in texts]


def documents(data, path):
    """The first byte chooses between zones, a config file and a batch for the shore."""
    path.write_bytes(data[1:])
    if data.startswith(b"Z"):
        zones = read_zones(path)
        Chart(zones).zones_at(50, -1)
        msgspec.json.encode(as_geojson(zones))
    elif data.startswith(b"C"):
        Config.load(path)
    elif data.startswith(b"B"):
        deliver(data[1:], path.with_suffix(".db"))


def deliver(body, path):
    try:
        arrivals = read_batch(unpack(body) if body.startswith(b"\x1f\x8b") else body, NOON)
    except ValueError:
        return
    database, ship = empty_database(path), f"ship {next(SHIP_NUMBERS)}"
    issue(database, "ship", ship)
    store(database, ship, arrivals, Link(), NOON)
    assert store(database, ship, arrivals, Link(), NOON).new == 0


@functools.cache
def empty_database(path):
    path.unlink(missing_ok=True)
    return Database(str(path))


def document_seeds():
    ring = [[-1.1, 49.9], [-0.9, 49.9], [179, 50.1], [-1.1, 49.9]]
    shapes = [{"type": "Polygon", "coordinates": [ring]}, {"type": "Point", "coordinates": [-1, 50]}]
    properties = {"name": "Roads", "alert_on": "exit", "speed_limit_kn": 5, "radius_m": 500}
    zones = [{"features": [{"properties": properties, "geometry": shape}]} for shape in shapes]
    scenario = Scenario(start=NOON)
    scenario.own_ship(sog_kn=10)
    scenario.target(244000002, range_nm=0.3, bearing_deg=0, sog_kn=10, cog_deg=180, length_m=100)
    outcome = scenario.run(1)
    records = [*outcome.events()[:2], *outcome.summaries()]
    lines = [msgspec.json.encode(record | {"id": str(number)}) for number, record in enumerate(records)]
    settings = re.split(r"\n(?=\[)", re.sub(r"(?m)^##.*\n|^# ", "", sample_config()))
    return [
        *(b"Z" + msgspec.json.encode(zone) for zone in zones),
        *(b"C" + table.encode() for table in settings),
        *(b"B" + body for body in (*lines, b"\n".join(lines), gzip.compress(lines[0], mtime=0))),
    ]


TARGETS = {
    "sentences": (sentences, sentence_seeds),
    "logs": (recording, log_seeds),
    "tables": (tables, table_seeds),
    "tracks": (tracks, track_seeds),
    "documents": (documents, document_seeds),
}


def attempt(name, data, folder):
    with suppress(InputError), warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)  # How numpy tells of an overflow or a NaN.
        TARGETS[name][0](data, Path(folder, "input"))


def fuzz(name, seconds, corpus, scratch):
    """libFuzzer ends the process."""
    import onnxruntime

    load, sessions = onnxruntime.InferenceSession, {}  # Loading the models is half the cost of a new engine.
    onnxruntime.InferenceSession = lambda path, *more, **options: (
        sessions.get(path) or sessions.setdefault(path, load(path, *more, **options))
    )
    (corpus / name).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(TARGETS[name][1]()):
        (corpus / name / f"seed-{number}").write_bytes(seed)
    options = [f"-max_total_time={seconds}", f"-artifact_prefix={corpus}/{name}-", "-max_len=4096", "-timeout=60"]
    atheris.Setup([name, *options, str(corpus / name)], lambda data: attempt(name, data, scratch))
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"of {', '.join(TARGETS)}; default: all")
    parser.add_argument("--seconds", type=int, default=600, help="for each target; default: %(default)s")
    parser.add_argument("--corpus", type=Path, default=Path("build/fuzz"), help="default: %(default)s")
    parser.add_argument("--replay", type=Path, metavar="FILE", help="run one saved input")
    parser.add_argument("--child", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if unknown := set(given.targets) - TARGETS.keys():
        parser.error(f"there is no target {unknown.pop()}")
    failed = []
    for name in given.targets or TARGETS:
        if given.child:
            fuzz(name, given.seconds, given.corpus, given.child)
        with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:  # On a disk, each input would wait for a write.
            options = [f"--seconds={given.seconds}", f"--corpus={given.corpus}", "--child", scratch]
            if given.replay:
                attempt(name, given.replay.read_bytes(), scratch)
            elif subprocess.run([sys.executable, __file__, name, *options]).returncode:
                failed.append(name)
    return f"Findings in: {', '.join(failed)}. Their inputs are in {given.corpus}." if failed else 0


if __name__ == "__main__":
    sys.exit(main())
