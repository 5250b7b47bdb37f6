"""Made-up ships on real routes, whose records have the shapes that the agent gives them."""

import bisect
import itertools
import math
import random

from forepeak import iso_time, range_bearing

HOUR_S = 3600
ROUTES = [
    [(51.98, 4.0), (51.9, 3.0), (51.1, 1.6), (50.5, 0.2), (50.0, -2.9), (48.8, -5.7), (43.3, -9.8), (38.7, -9.7)],
    [(53.95, 8.4), (53.9, 6.3), (53.4, 4.6), (52.2, 3.0), (51.1, 1.6), (50.5, 0.2), (50.65, -0.95)],
    [(57.65, 11.6), (57.85, 10.7), (57.3, 8.4), (55.5, 4.5), (53.55, 0.2)],
    [(60.1, 4.9), (58.6, 5.0), (57.7, 7.0), (58.3, 9.5), (59.0, 10.6)],
    [(53.35, -6.05), (52.1, -5.9), (50.0, -6.0), (48.6, -5.6), (47.5, -4.4), (43.4, -3.1)],
    [(54.25, 12.0), (54.75, 12.7), (55.3, 14.3), (56.0, 17.0), (57.2, 19.6), (59.3, 22.0), (59.7, 24.6)],
    [(57.15, -2.0), (58.2, -0.5), (59.6, 1.5), (61.1, 1.9)],
]
NAMES = ["Fulmar", "Gannet", "Kittiwake", "Petrel", "Skua", "Shearwater", "Razorbill", "Guillemot", "Cormorant",
         "Sandpiper", "Dunlin", "Turnstone", "Curlew", "Eider"]  # fmt: skip
TYPES = {"cargo": (9, 21_000), "tanker": (4, 29_000), "fishing": (3, 240), "passenger": (1, 33_000), "tug": (1, 380)}
GEOMETRIES = [("head-on", 178, 270), ("crossing from starboard", 285, 40), ("overtaking", 4, 92)]
PORT_STAY_H = 14


class SyntheticShip:
    def __init__(self, number):
        self.number = number
        self.name = NAMES[number % len(NAMES)] + (f" {number // len(NAMES) + 1}" if number >= len(NAMES) else "")
        self.chance = random.Random(number)
        self.route = ROUTES[number % len(ROUTES)]
        self.legs = [range_bearing(*start, *end) for start, end in itertools.pairwise(self.route)]
        self.miles = [0, *itertools.accumulate(distance for distance, _ in self.legs)]
        self.speed_kn, self.head_start_h = self.chance.uniform(10, 16), self.chance.uniform(0, 500)
        self.busy = self.chance.uniform(0.03, 0.16)
        self.ids, self.alerts = itertools.count(1), itertools.count(1)

    def fix(self, time):
        """She sails her route out and home, with a stay at each end."""
        passage_h = self.miles[-1] / self.speed_kn
        trips, hours = divmod(time / HOUR_S + self.head_start_h, passage_h + PORT_STAY_H)
        run = min(hours * self.speed_kn, self.miles[-1])
        along = self.miles[-1] - run if trips % 2 else run
        leg = min(bisect.bisect(self.miles, along), len(self.legs)) - 1
        (lat, lon), (next_lat, next_lon) = self.route[leg : leg + 2]
        part = (along - self.miles[leg]) / self.legs[leg][0]
        return {
            "lat": round(lat + (next_lat - lat) * part, 4),
            "lon": round(lon + (next_lon - lon) * part, 4),
            "sog_kn": round(self.speed_kn, 1) if hours < passage_h else 0.0,
            "cog_deg": round(self.legs[leg][1] + 180 * (trips % 2)) % 360,
        }

    def record(self, event, time, **fields):
        return {"event": event, "time": iso_time(time), **fields, "id": f"{self.number:016x}-{next(self.ids)}"}

    def alert(self, time, kind, priority, text, mmsi=None, lasts_s=None):
        fields = {"kind": kind, "priority": priority, "mmsi": mmsi, "text": text, "alert": next(self.alerts)}
        fields |= {"since": iso_time(time), "source": kind.partition(".")[0]}
        events = [self.record("raised", time, **fields, evidence={"range_nm": round(self.chance.uniform(1, 4), 2)})]
        if lasts_s and priority != "caution":
            events.append(self.record("acknowledged", time + self.chance.uniform(4, 50), **fields))
        if lasts_s:
            events.append(self.record("cleared", time + lasts_s, **fields, reason="ended"))
        return events

    def hour(self, end, faults=(), off=(), standing=()):
        """The records of the hour up to `end`, with its summary last."""
        chance, fix, blind = self.chance, self.fix(end), "agent.no_data" in faults
        events, passes = [], []
        if fix["sog_kn"] and not blind and not off and chance.random() < self.busy:
            passes.append(close := self.close_pass(end - 1500))
            text = f"{close['name']}: CPA {close['distance_nm']:.1f} NM in 11 min, {close['geometry']}"
            priority = "alarm" if close["distance_nm"] < 0.15 else "warning"
            events += self.alert(end - 2200, "collision", priority, text, close["mmsi"], chance.uniform(500, 900))
        if not blind and chance.random() < 0.08:
            kind, text = chance.choice([("anomaly.drifting", "drifting at 1 kn"), ("integrity.jump", "jumped 3 NM")])
            events += self.alert(end - 3000, kind, "caution", f"{self.target()}: {text}", 244000009, 600)
        level = 1 + (end // HOUR_S % 24 < 6) + len(passes) + (bool(passes) and chance.random() < 0.2)
        crowd = _tide(end) * (1 + 0.5 * math.sin(fix["lon"]))
        vessels = {} if blind else {kind: round(n * crowd * chance.uniform(0.7, 1.3)) for kind, (n, _) in TYPES.items()}
        by_type = {kind: count * TYPES[kind][1] for kind, count in vessels.items()}
        forecast = [round(18 * _tide(end + step * HOUR_S), 1) for step in range(1, 25)]
        seen, gt = sum(vessels.values()), sum(by_type.values())
        flow = {"count": None if blind else seen, "seen": seen, "coverage": float(not blind), "gt": gt, "dwt": 2 * gt}
        flow |= {"without_gt": 0, "by_direction": {"eastbound": seen // 3, "westbound": seen - seen // 3}}
        flow |= {"by_type": vessels, "step_s": HOUR_S, "start": iso_time(end), "last_count": flow["count"]}
        flow |= {"forecast": forecast, "low": [round(0.6 * n, 1) for n in forecast]}
        flow |= {"high": [round(1.5 * n, 1) for n in forecast], "note": "an estimate, with its 90% range"}
        if blind:
            standing = [*standing, {"alert": 0, "kind": faults[0], "priority": "alarm", "text": "The watch is blind"}]
        tonnage = {"vessels": seen, "gt": gt, "dwt": 2 * gt, "by_type": by_type}
        tonnage["by_class"] = {"35000 DWT": vessels.get("cargo", 0), "50000 DWT": vessels.get("tanker", 0)}
        reasons = [f"encounter with {close['name']}" for close in passes]
        track = [(before, self.fix(end - before)) for before in range(HOUR_S, 0, -600)]
        summary = self.record(
            "summary",
            end,
            period_s=HOUR_S,
            mmsi=235_000_001 + self.number,
            name=self.name.upper(),
            position=None if blind else fix,
            track=[] if blind else [[before, place["lat"], place["lon"]] for before, place in track],
            distance_nm=0 if blind else round(sum(place["sog_kn"] for _, place in track) / len(track), 2),
            coverage_h=0 if blind else 1.0,
            vessels=vessels,
            alerts={"raised": {e["kind"]: 1 for e in events}, "open": list(standing)},
            health={"faults": list(faults), "reports": 240 * sum(vessels.values()), "off": list(off)}
            | {"dropped": {"checksum": chance.randrange(9)}, "time_trusted": True, "version": "0.1.0"},
            plugins={
                "collision": {"profile": "open_sea" if fix["sog_kn"] else "harbour", "close_passes": passes},
                "tonnage": tonnage,
                "risk": {"level": level - len(passes), "worst_level": level, "reasons": reasons},
                "flow": {"series": {"around own ship": flow}},
            },
        )
        return [*events, summary]

    def target(self):
        first = self.chance.choice(["NORDIC", "BALTIC", "ATLANTIC", "CELTIC", "OCEAN"])
        return f"{first} {self.chance.choice(['STAR', 'TRADER', 'SPIRIT', 'DAWN', 'PIONEER'])}"

    def close_pass(self, time):
        own, chance = self.fix(time), self.chance
        geometry, turn, bearing = chance.choice(GEOMETRIES)
        return {
            "time": iso_time(time),
            "mmsi": chance.randrange(211_000_000, 277_000_000),
            "name": self.target(),
            "lat": own["lat"],
            "lon": own["lon"],
            "distance_nm": round(chance.uniform(0.08, 0.5), 3),
            "geometry": geometry,
            "bearing_deg": (own["cog_deg"] + bearing) % 360,
            "own_cog_deg": own["cog_deg"],
            "own_sog_kn": own["sog_kn"],
            "target_cog_deg": (own["cog_deg"] + turn) % 360,
            "target_sog_kn": round(chance.uniform(7, 19), 1),
            "alerted": True,
        }


def _tide(time):
    return 1 + 0.4 * math.sin(2 * math.pi * time / 86_400)
