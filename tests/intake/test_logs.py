import csv
import gzip
import lzma
import zipfile
from collections import Counter
from datetime import UTC, datetime

import pytest

from daemon import forepeak, json_lines
from forepeak import InputError, Position, frame_sentence, read_reports
from forepeak.simulator.encoding import rmc_sentence
from forepeak.testing import ais_sentences

NOON = datetime(2024, 3, 25, 12, tzinfo=UTC).timestamp()


def report(utc):
    return ais_sentences(type=1, mmsi=244000002, lat=50, lon=-1, second=int(utc % 60)).decode().strip()


def at(utc):
    return datetime.fromtimestamp(utc, UTC)


def rmc(utc):
    return rmc_sentence(50, -1, 5, 0, utc).decode()


def base_station(utc):
    clock = {name: getattr(at(utc), name) for name in ("year", "month", "day", "hour", "minute", "second")}
    return ais_sentences(type=4, mmsi=2320001, lat=50, lon=-1, **clock).decode()


def gatehouse(utc):
    return frame_sentence(f"PGHP,1,{at(utc):%Y,%-m,%-d,%-H,%-M,%-S},0,219,,2190067,1,62").decode()


DIALECTS = {
    "tag block": lambda t: f"\\s:mast,c:{t:.0f}*00\\{report(t)}",
    "tag block in ms": lambda t: f"\\c:{t * 1000:.0f}*00\\{report(t)}",
    "coast guard": lambda t: f"{report(t)},d-106,S9999,t120000.00,r003669946,{t:.0f}",
    "trailing ms": lambda t: f"{report(t)},{t * 1000:.0f}",
    "leading epoch": lambda t: f"{t:.3f} {report(t)}",
    "leading epoch and comma": lambda t: f"{t:.0f},{report(t)}",
    "leading date": lambda t: f"{at(t):%Y-%m-%d %H:%M:%S}, {report(t)}",
    "leading date with a zone": lambda t: f"{at(t + 7200):%Y-%m-%dT%H:%M:%S}+02:00 {report(t)}",
    "day first": lambda t: f"{at(t):%d/%m/%Y %H:%M:%S} {report(t)}",
    "month first": lambda t: f"{at(t):%m/%d/%Y %I:%M:%S %p};{report(t)}",
    "day first with a zone": lambda t: f"{at(t - 18000):%d.%m.%Y %H:%M:%S} -0500 {report(t)}",
    "short year": lambda t: f"[{at(t):%d/%m/%y %H:%M:%S}] {report(t)}",
    "twelve hours": lambda t: f"{at(t + 7200):%Y-%m-%d %I:%M:%S %p}+02 {report(t)}",
    "named month": lambda t: f"{at(t):%d %b %Y %H:%M:%S} UTC {report(t)}",
    "date and time in two columns": lambda t: f'{at(t):"%Y/%m/%d";"%H:%M:%S"};"{report(t)}"',
    "Python's logging": lambda t: f"{at(t + 3600):%Y-%m-%d %H:%M:%S},000+01:00 INFO {report(t)}",
    "nanoseconds": lambda t: f"{t * 1e9:.0f} {report(t)}",
    "after an MMSI": lambda t: f"{report(t)} ( MSG: 1, MMSI: 244000002, ppm: 0, timestamp: {at(t):%Y%m%d%H%M%S})",
    "on the line before": lambda t: f"{at(t):%Y-%m-%d %H:%M:%S}\n{report(t)}",
    "Gatehouse": lambda t: f"\\si:AISD*3F\\\n{gatehouse(t)}{report(t)}",
    "Signal K": lambda t: f"{t * 1000:.0f};N;{report(t)}",
    "OpenCPN VDR": lambda t: f'{at(t):%Y-%m-%dT%H:%M:%S}.000Z,AIS,,"{report(t)}"',
    "RMC": lambda t: rmc(t) + report(t),
    "ZDA": lambda t: frame_sentence(f"GPZDA,{at(t):%H%M%S,%d,%m,%Y},,").decode() + report(t),
    "base station": lambda t: base_station(t) + report(t),
}


def times(tmp_path, lines):
    path = tmp_path / "voyage.log"
    path.write_text("\n".join(lines))
    return [t for t, r in read_reports([path]) if type(r) is Position and r.station == "class_a"]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_of_time_stamp_gives_the_same_times(tmp_path, dialect):
    expected = [NOON, NOON + 10, NOON + 20]
    header = ["timestamp,type,id,message"] if "VDR" in dialect else []
    assert times(tmp_path, [*header, *map(DIALECTS[dialect], expected)]) == expected


def test_doubt_about_day_and_month_is_named(tmp_path):
    with pytest.raises(InputError, match=r"03/04/2024.*day or the month first"):
        times(tmp_path, [f"03/04/2024 12:00:00 {report(0)}"])


def test_a_later_date_settles_the_order_of_day_and_month(tmp_path):
    lines = [f"12/03/2024 23:59:59 {report(0)}", f"13/03/2024 00:00:00 {report(0)}"]
    assert [f"{at(t):%b %d}" for t in times(tmp_path, lines)] == ["Mar 12", "Mar 13"]


def test_a_zone_given_by_name_is_not_taken_for_utc(tmp_path):
    with pytest.raises(InputError, match="is in CEST"):
        times(tmp_path, [f"2024-06-25 14:00:00 CEST {report(0)}"])


@pytest.mark.parametrize("form", [{"delimiter": ";"}, {"delimiter": "\t"}, {"quoting": csv.QUOTE_ALL}])
def test_a_log_that_a_spreadsheet_has_cut_into_cells_is_read(tmp_path, form):
    line = ais_sentences(type=1, mmsi=972000001, lat=50, lon=-1).decode().strip()
    assert ";" in line
    with (path := tmp_path / "voyage.csv").open("w") as file:
        csv.writer(file, **form).writerows([["epoch", "sentence"], [int(NOON), *line.split(",")]])
    assert [(t, position.lon) for t, position in read_reports([path])] == [(NOON, -1)]


def test_a_date_in_a_heading_is_no_stamp(tmp_path):
    assert times(tmp_path, ["Log opened 03/04/2024 14:00:00 CEST", DIALECTS["RMC"](NOON)]) == [NOON]


@pytest.mark.parametrize("stamp", ["1.71E+09", "1.711368E+09", '"1,711,368,000"', "3/25/2024 12:00", "45376.5"])
def test_stamps_that_a_spreadsheet_has_spoilt_are_counted(tmp_path, stamp):
    (path := tmp_path / "voyage.csv").write_text(f"{stamp},{report(0)}\n" * 3)
    assert len(list(read_reports([path], dropped := Counter()))) == 3
    assert dropped == {"unreadable time stamp": 3}


def test_one_wild_date_does_not_move_the_clock(tmp_path):
    lines = [DIALECTS["RMC"](t) for t in (NOON, NOON + 1, NOON + 9e7, NOON + 3, NOON - 9e7, NOON + 5)]
    assert times(tmp_path, lines) == [NOON, NOON + 1, NOON + 1, NOON + 3, NOON + 3, NOON + 5]


def test_a_merged_receiver_that_lags_does_not_pull_the_clock_to_and_fro(tmp_path):
    lines = []
    for step, t in enumerate(range(0, 300, 10)):
        burst = 4 if step == 20 else step % 2
        lines += [DIALECTS["base station"](NOON + t), *(base_station(NOON + t - 380 + n) for n in range(burst))]
    assert times(tmp_path, lines) == [NOON + t for t in range(0, 300, 10)]


def test_a_log_that_resumes_next_day_is_followed(tmp_path):
    lines = [DIALECTS["RMC"](NOON + t) for t in (*range(9), *range(86400, 86405))]
    assert times(tmp_path, lines)[-1] == NOON + 86404


def test_a_few_stamped_lines_pasted_into_a_log_do_not_set_its_clock(tmp_path):
    lines = [DIALECTS["RMC"](NOON + t) for t in range(20)]
    lines[5] = DIALECTS["trailing ms"](NOON - 1e8)
    assert min(times(tmp_path, lines)) == NOON


def test_an_old_recording_keeps_its_own_date(tmp_path):
    old = datetime(2007, 5, 19, 12, tzinfo=UTC).timestamp()
    assert times(tmp_path, [DIALECTS["RMC"](old)]) == [old]


def test_a_log_with_no_time_runs_on_the_seconds_in_its_reports(tmp_path):
    assert times(tmp_path, [report(t) for t in range(0, 200, 10)]) == list(range(0, 200, 10))
    assert {line["time"] for line in json_lines(forepeak("decode", tmp_path / "voyage.log").stdout)} == {None}


def test_packed_logs_are_merged_by_time(tmp_path):
    logs = [f"{DIALECTS['tag block'](NOON + n)}\n{DIALECTS['tag block'](NOON + n + 3)}".encode() for n in range(3)]
    (tmp_path / "a.gz").write_bytes(gzip.compress(logs[0]))
    (tmp_path / "b.xz").write_bytes(lzma.compress(logs[1]))
    with zipfile.ZipFile(tmp_path / "c.zip", "w") as archive:
        archive.writestr("c.nmea", logs[2])
    assert [t - NOON for t, _ in read_reports(sorted(tmp_path.iterdir()))] == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize("content", [b"", b"Dear all,\nthe log is attached.\n", report(0).encode("utf-16")])
def test_a_file_that_is_no_recording_gets_a_message(tmp_path, content):
    (tmp_path / "notes.txt").write_bytes(content)
    done = forepeak("replay", tmp_path / "notes.txt", check=False)
    assert (done.returncode, "notes.txt" in done.stderr, "Traceback" in done.stderr) == (1, True, False)
