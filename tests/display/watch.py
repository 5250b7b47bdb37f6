"""A watch whose view a test sets by hand, for what a real engine cannot be made to show at will."""

import msgspec

from forepeak import NM, Alert, EntryField, Finding, InputError, Particulars, Vessel, View, moved

LAT, LON = 50.0, -1.0
NOON = 1_800_014_400


def vessel(mmsi, east_nm=0.0, north_nm=0.0, *, name=None, now=0.0, sog_kn=10.0, cog_deg=0.0, origin=(LAT, LON)):
    lat, lon = moved(*origin, east_nm * NM, north_nm * NM)
    return Vessel(mmsi, "class_a", now, lat, lon, sog_kn, cog_deg, cog_deg, particulars=Particulars(name=name))


def alert(number, priority="alarm", mmsi=None, text="Something is wrong", kind="collision", evidence=None):
    finding = Finding(kind, priority, text, mmsi, evidence or {})
    return Alert(number, "collision", finding, priority, "2027-01-15T12:00:00Z", 0.0)


def view(now=0.0, **changes):
    quiet = {
        "utc": NOON + now,
        "utc_trusted": True,
        "own_ship": vessel(235000001, now=now),
        "targets": [],
        "alerts": [],
        "facts": {},
        "entry_fields": [EntryField("escorts", "Escorts", pattern=r"\d+")],
        "entries": {},
        "plugins": [],
        "reports": 0,
        "dropped": {},
    }
    return View(now=now, **quiet | changes)


class Watch:
    def __init__(self):
        self.current = view()
        self.views = 0
        self.stuck = False
        self.acknowledged = []

    def change(self, **changes):
        self.current = msgspec.structs.replace(self.current, **changes)

    def view(self):
        if self.stuck:
            raise TimeoutError
        self.views += 1
        return self.current

    def acknowledge(self, number=None):
        self.acknowledged.append(number)
        return [number]

    def enter(self, name, value):
        raise InputError(f"{name} must be digits")
