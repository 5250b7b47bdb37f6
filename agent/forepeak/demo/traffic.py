"""The demo's invented ships: own ship in a pair of traffic lanes, and three that will need watching."""

import math
import random
from typing import Any

from forepeak.api.findings import iso_time
from forepeak.simulator.ship import Ship
from forepeak.simulator.simulation import Simulation

WARM_UP_S = 1500
"""This much is replayed before the demo goes live, so that the lanes and each ship's habits are known."""
LIVE_S = 3600
LANE_DEG, OWN_KN = 50.0, 12.0

_CARGO, _TANKER, _PASSENGER, _FISHING, _SAILING = 70, 80, 60, 30, 36
# Name, type, length, beam, miles ahead of own ship and to starboard of her as the demo goes live, and knots.
_WITH_US = (
    ("NORDIC TERN", _CARGO, 182, 28, 2.6, 0.1, 12.4),
    ("ALDERNEY STAR", _TANKER, 144, 23, 4.4, -0.1, 12.1),
    ("KESTREL BAY", _CARGO, 294, 32, 6.3, 0.0, 12.8),
    ("SOLWAY TRADER", _CARGO, 90, 14, -2.2, 0.1, 11.6),
    ("MERIDIAN ACE", _TANKER, 228, 32, -4.1, -0.1, 11.9),
)
_AGAINST_US = (
    ("BALTIC HERON", _CARGO, 134, 22, 3.0, -2.3, 13.0),
    ("CAPE FULMAR", _TANKER, 183, 32, 0.8, -2.4, 12.6),
    ("ISLE OF MAY", _CARGO, 366, 48, -1.6, -2.2, 13.4),
    ("WESER SPIRIT", _CARGO, 118, 18, -3.6, -2.3, 12.8),
    ("ATLANTIC PETREL", _TANKER, 250, 44, 5.6, -2.4, 12.5),
    ("SKAGEN CARRIER", _CARGO, 200, 32, 9.5, -2.3, 13.1),
    ("TAGUS EXPRESS", _CARGO, 170, 27, 14.0, -2.2, 13.3),
    ("OCEAN GANNET", _TANKER, 120, 20, 19.0, -2.3, 12.7),
)


def traffic(live_at_utc: int, seed: int) -> Simulation:
    sea = Simulation(50.1, -1.6, start=live_at_utc - WARM_UP_S, noise_m=2, seed=seed)
    sea.own_ship(name="WAYFARER", sog_kn=OWN_KN, cog_deg=LANE_DEG, length_m=135, beam_m=21, draught_m=7.2)
    mmsis = iter(range(235_900_101, 235_900_200))

    def add(row: tuple[str, int, int, int, float, float, float], off_lane_deg: float, **more: Any) -> Ship:
        name, ship_type, length_m, beam_m, ahead_nm, starboard_nm, sog_kn = row
        run_nm, turn = sog_kn * WARM_UP_S / 3600, math.radians(off_lane_deg)
        ahead_nm += OWN_KN * WARM_UP_S / 3600 - run_nm * math.cos(turn)
        starboard_nm -= run_nm * math.sin(turn)
        hull = {"name": name, "ship_type": ship_type, "length_m": length_m, "beam_m": beam_m}
        bearing_deg = LANE_DEG + math.degrees(math.atan2(starboard_nm, ahead_nm))
        motion = {"sog_kn": sog_kn, "cog_deg": (LANE_DEG + off_lane_deg) % 360}
        return sea.target(
            next(mmsis), range_nm=math.hypot(ahead_nm, starboard_nm), bearing_deg=bearing_deg, **hull, **motion, **more
        )

    ships = {row[0]: add(row, 0) for row in _WITH_US} | {row[0]: add(row, 180) for row in _AGAINST_US}
    add(("GIRL ROWAN", _FISHING, 22, 7, 1.5, 4.2, 3.4), 120, nav_status=7)
    add(("HALCYON", _SAILING, 12, 4, -1.0, 3.1, 5.5), 35, station="class_b")

    # A ferry that would have passed well astern turns to cross close ahead.
    ferry = add(("CHANNEL SWIFT", _PASSENGER, 160, 26, 1.25, 1.5, 16.0), -135)
    ferry.alter(WARM_UP_S, cog_deg=LANE_DEG - 90, over_s=20)
    ships["ALDERNEY STAR"].alter(WARM_UP_S + 5, sog_kn=0.3, over_s=90).alter(WARM_UP_S + 600, sog_kn=12.5, over_s=400)
    ships["BALTIC HERON"].alter(WARM_UP_S + 60, cog_deg=LANE_DEG + 235, over_s=70)
    for second in range(0, WARM_UP_S + LIVE_S, 10):
        sea.say(second, "WIMWD,250.0,T,,M,24.0,N,12.3,M")
    return sea


def count_history(until_utc: int, seed: int) -> str:
    """Two invented weeks of hourly counts, as a `time,count` table, for the traffic forecast to start from."""
    chance, last_hour = random.Random(seed), until_utc // 3600
    rows = ["time,count"]
    for hour in range(last_hour - 14 * 24, last_hour):
        usual = 18 + 5 * math.sin(2 * math.pi * (hour - 6) / 24)
        rows.append(f"{iso_time(hour * 3600)},{max(0, round(chance.gauss(usual, 2.5)))}")
    return "\n".join(rows) + "\n"
