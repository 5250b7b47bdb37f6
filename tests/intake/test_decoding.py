from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forepeak import Fix, Particulars, Position, SafetyText, Sentence, Static, frame_sentence
from forepeak.intake.decoder import Decoder
from forepeak.intake.lines import MAX_LINE_BYTES, LineSplitter
from forepeak.simulator.encoding import rmc_sentence
from forepeak.testing import ais_sentences

ALPHA = 244000002


def decoded(*wires, seconds_apart=0):
    dropped = Counter()
    decoder = Decoder(dropped)
    lines = [line for wire in wires for line in wire.splitlines()]
    reports = [decoder.decode(line, index * seconds_apart) for index, line in enumerate(lines)]
    return [report for report in reports if report is not None], dict(+dropped)


def position(**fields):
    return ais_sentences(**{"type": 1, "mmsi": ALPHA, "lat": 50.05, "lon": -1, "speed": 10, "course": 180} | fields)


def reframed(wire, change):
    """The sentence with its payload changed and its checksum made good."""
    fields = wire.decode()[1:].partition("*")[0].split(",")
    fields[5] = change(fields[5])
    return frame_sentence(",".join(fields), "!")


def test_every_not_available_code_is_none():
    (report,), _ = decoded(position(lat=91, lon=181, speed=102.35, course=360, heading=511, turn=-128, second=60))
    assert report == Position(ALPHA, "class_a", None, None, nav_status=15, message_type=1)


def test_zero_is_a_value():
    (report,), _ = decoded(position(lat=0, lon=0, speed=0, course=0, heading=0, turn=0, second=0, status=0))
    assert report == Position(ALPHA, "class_a", 0, 0, 0, 0, 0, 0, 0, 0, 1)


@pytest.mark.parametrize(
    ("fields", "unknown"),
    [({"lat": 95}, "lon"), ({"lon": -190}, "lat"), ({"course": 400}, "cog_deg"), ({"heading": 400}, "heading_deg")],
)
def test_values_out_of_range_are_unknown_too(fields, unknown):
    (report,), _ = decoded(position(**fields))
    assert getattr(report, unknown) is None


@given(
    st.floats(-90, 90), st.floats(-180, 180), st.integers(0, 1021), st.integers(0, 3599), st.sampled_from([1, 3, 18])
)
def test_a_position_survives_the_wire(lat, lon, sog, cog, message_type):
    (report,), _ = decoded(position(type=message_type, lat=lat, lon=lon, speed=sog / 10 + 0.05, course=cog / 10 + 0.05))
    assert (report.lat, report.lon) == pytest.approx((lat, lon), abs=3e-6)
    assert (report.sog_kn, report.cog_deg) == (sog / 10, cog / 10)


@given(st.integers(1, 27))
def test_a_report_cut_short_is_never_a_value_even_with_a_good_checksum(keep):
    assert decoded(reframed(position(), lambda payload: payload[:keep])) == ([], {"wrong length": 1})


def test_one_bad_line_is_counted_and_the_next_is_read():
    garbled = position().replace(b",A,", b",B,")
    third_part = reframed(ais_sentences(type=24, partno=0, mmsi=235000002), lambda p: f"{p[:6]}`{p[7:]}")
    reports, dropped = decoded(garbled, b"\xff\x00noise", third_part, position()[:30], position())
    assert [report.mmsi for report in reports] == [ALPHA]
    assert dropped == {"bad checksum": 1, "not a sentence": 2, "unknown part number": 1}


def test_a_sentence_glued_to_half_of_another_is_read():
    assert decoded(position(mmsi=211000001)[:25] + position())[0][0].mmsi == ALPHA


def voyage(mmsi, name):
    return ais_sentences(type=5, mmsi=mmsi, shipname=name, to_bow=70, to_stern=20, to_port=6, to_starboard=8)


def test_fragments_are_joined_across_other_sentences():
    first, second = voyage(ALPHA, "ALPHA").splitlines()
    reports, dropped = decoded(first, frame_sentence("GPHDT,90,T"), position(), second)
    hull = {"length_m": 90, "beam_m": 14, "to_bow_m": 70, "to_stern_m": 20, "to_port_m": 6, "to_starboard_m": 8}
    assert (reports[-1], dropped) == (Static(ALPHA, Particulars("ALPHA", **hull), 5), {})


def test_an_orphan_fragment_does_not_join_one_a_minute_later():
    halves = voyage(ALPHA, "ALPHA").splitlines()[0], voyage(211000001, "BRAVO").splitlines()[1]
    assert decoded(*halves, seconds_apart=60) == ([], {"orphan fragment": 2})


def test_fragments_on_two_channels_stay_apart():
    on_a = voyage(ALPHA, "ALPHA").splitlines()
    on_b = [frame_sentence(line.decode()[1:-3].replace(",A,", ",B,"), "!") for line in voyage(1, "BRAVO").splitlines()]
    reports, _ = decoded(on_a[0], on_b[0], on_a[1], on_b[1])
    assert [report.particulars.name for report in reports] == ["ALPHA", "BRAVO"]


def test_a_tenders_mother_ship_is_not_read_as_its_size():
    (report,), _ = decoded(ais_sentences(type=24, partno=1, mmsi=982351234, mothership_mmsi=235000001))
    assert report.particulars == Particulars(mothership_mmsi=235000001)


def test_a_size_without_an_antenna_place_gives_no_offsets():
    (report,), _ = decoded(ais_sentences(type=24, partno=1, mmsi=ALPHA, to_stern=12, to_starboard=4))
    assert report.particulars == Particulars(length_m=12, beam_m=4)


def test_safety_text_broadcast_and_addressed():
    reports, _ = decoded(
        ais_sentences(type=14, mmsi=ALPHA, text="KEEP CLEAR"),
        ais_sentences(type=12, mmsi=ALPHA, dest_mmsi=235000001, text="CALL CH 16"),
    )
    assert reports == [SafetyText(ALPHA, "KEEP CLEAR"), SafetyText(ALPHA, "CALL CH 16", 235000001)]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("GNGGA,120000,5030.0,S,00115.0,E,1,08,1.0,5,M,,M,,", Fix("GN", -50.5, 1.25, time_of_day_s=43200)),
        ("GPGLL,5030.0,N,00115.0,W", Fix("GP", 50.5, -1.25)),
        ("GPVTG,0.0,T,,M,7.5,N,13.9,K,A", Fix("GP", sog_kn=7.5, cog_deg=0)),
        ("HEHDT,360.0,T", Fix("HE", heading_deg=0)),
        ("GPZDA,000010,02,01,2027,,", Fix("GP", utc=1798848010, time_of_day_s=10)),
        ("WIMWV,20,T,35,N,A", Sentence("WI", "MWV", ("20", "T", "35", "N", "A"))),
    ],
)
def test_instruments(body, expected):
    assert decoded(frame_sentence(body)) == ([expected], {})


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("GPRMC,120000,V,5000.0,N,00100.0,W,0,0,020127,,", "no GNSS fix"),
        ("GPGGA,120000,5030.0,N,00115.0,E,0,00,,,M,,M,,", "no GNSS fix"),
        ("GPRMC,120000,A,9500.0,N,00100.0,W,0,0,020127,,", "malformed field"),
        ("GPRMC,120000,A,nan,N,00100.0,W,0,0,020127,,", "malformed field"),
        ("GPRMC,120000,A,5000.0,N,00100.0,W,0,0,320127,,", "malformed field"),
        ("GPRMC,120000,A", "malformed field"),
    ],
)
def test_a_receiver_without_a_good_fix_gives_none(body, reason):
    assert decoded(frame_sentence(body)) == ([], {reason: 1})


@given(st.floats(-90, 90), st.floats(-180, 180), st.integers(400_000_000, 3_000_000_000))
def test_rmc_survives_the_wire(lat, lon, utc):
    (fix,), _ = decoded(rmc_sentence(lat, lon, 5, 90, utc))
    assert (fix.lat, fix.lon, fix.utc) == pytest.approx((lat, lon, utc), abs=1e-6)


@given(st.text("0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVW`abcdefghijklmnopqrstuvw", max_size=80), st.integers(0, 5))
def test_any_payload_is_either_a_report_or_counted(payload, fill_bits):
    reports, dropped = decoded(frame_sentence(f"AIVDM,1,1,,A,{payload},{fill_bits}", "!"))
    assert len(reports) + sum(dropped.values()) == 1


@given(st.lists(st.integers(0, 200), max_size=8), st.sampled_from([b"\n", b"\r\n", b"\r"]))
def test_lines_do_not_depend_on_where_blocks_end(cuts, end):
    lines = [b"first", b"second" * 9, b"third"]
    wire, splitter = end.join(lines) + end, LineSplitter(Counter())
    blocks = [wire[a:b] for a, b in zip([0, *sorted(cuts)], [*sorted(cuts), None], strict=True)]
    assert [line for block in blocks for line in splitter.feed(block)] == lines


def test_an_endless_line_is_counted_once_and_not_kept():
    dropped = Counter()
    splitter = LineSplitter(dropped)
    assert not any(splitter.feed(b"x" * 65536) for _ in range(100))
    (line,) = splitter.feed(position())
    assert len(line) <= MAX_LINE_BYTES
    assert (decoded(line)[0][0].mmsi, dropped) == (ALPHA, {"line too long": 1})
