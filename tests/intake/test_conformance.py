"""Our values against those that gpsd and libais expect for their own samples."""

import json

import pytest

from daemon import forepeak, json_lines

USED = {1, 2, 3, 4, 5, 9, 12, 14, 18, 19, 21, 24, 27}
# Their name: ours, and the values by which they mean "not available".
FIELDS = {
    "lat": ("lat", [91]),
    "lon": ("lon", [181]),
    "speed": ("sog", ["nan", "fast", 102.3, 102.2]),
    "course": ("cog", [360, 511]),
    "heading": ("heading", [511]),
    "status": ("nav_status", []),
    "turn": ("turn", ["n/a", "nan", "fastleft", "fastright"]),
    "shipname": ("name", [""]),
    "name": ("name", [""]),
    "callsign": ("callsign", [""]),
    "imo": ("imo", [0]),
    "shiptype": ("ship_type", [0]),
    "draught": ("draught", [0]),
    "destination": ("destination", [""]),
    "virtual_aid": ("virtual", []),
    "mothership_mmsi": ("mothership_mmsi", [0]),
    "dest_mmsi": ("to_mmsi", []),
    "text": ("text", []),
}


def expectations(theirs):
    """The references print whatever the bits say, so a value that cannot be is one that we must call unknown."""
    off_the_earth = abs(theirs.get("lat", 0)) > 90 or abs(theirs.get("lon", 0)) > 180
    for name, (ours, unknown) in FIELDS.items():
        if name in theirs:
            value = theirs[name]
            if name in ("imo", "turn") and value not in (None, *unknown):
                value = round(float(value))  # A rate of turn is coded too coarsely for fractions to mean anything.
            elif isinstance(value, str):
                value = value.partition("@")[0].strip()
            impossible = off_the_earth if name in ("lat", "lon") else name == "heading" and value >= 360
            rounded = round(value, 3) if isinstance(value, float) else value
            yield ours, None if impossible or rounded in unknown else value
    if "to_bow" in theirs:
        yield "length", theirs["to_bow"] + theirs["to_stern"] or None
        yield "beam", theirs["to_port"] + theirs["to_starboard"] or None


def without_libais_quirks(theirs):
    """It reads an aircraft's knots as tenths, and prints two six-bit characters as others. gpsd agrees with us."""
    if theirs["type"] == 9 and theirs.get("speed"):
        theirs["speed"] = round(theirs["speed"] * 10)
    if theirs["type"] == 21:
        theirs["name"] = theirs["name"].translate(str.maketrans("-`", "_'"))
    return theirs


@pytest.mark.parametrize(
    ("sentences", "values"), [("gpsd-sample.aivdm", "gpsd-sample.json"), ("libais-types.nmea", "libais-types.json")]
)
def test_decoded_values_equal_the_reference(shared, sentences, values):
    folder = shared / "data/conformance"
    ours = json_lines(forepeak("decode", folder / sentences).stdout)
    expected = [m for m in map(json.loads, (folder / values).read_text().splitlines()) if m["type"] in USED]
    if sentences.startswith("libais"):
        expected = list(map(without_libais_quirks, expected))
    assert len({message["type"] for message in expected}) >= 12
    for theirs in expected:
        same = [report for report in ours if (report["type"], report["mmsi"]) == (theirs["type"], theirs["mmsi"])]
        assert same, theirs
        if theirs["type"] == 24:  # gpsd joins the two parts.
            same.append({key: next((r[key] for r in same if r[key] is not None), None) for key in same[0]})
        wanted = dict(expectations(theirs))
        tolerance = 1e-4 if theirs["type"] == 27 else 1e-5
        assert any({key: report[key] for key in wanted} == pytest.approx(wanted, abs=tolerance) for report in same), (
            wanted,
            same,
        )


def test_malformed_type_24_is_counted(shared):
    assert "69 wrong length" in forepeak("decode", shared / "data/conformance/gpsd-malformed-24.log").stderr
