"""The cost of `forepeak tonnage` and `forepeak risk` on synthetic tables: python benchmarks/estimates.py [ROWS]

Hulls in whole metres, as AIS gives them, repeat. Those to the centimetre, and the conditions, hardly ever do.
"""

import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from flow import command


def hull(decimals: int) -> str:
    length_m = random.uniform(40, 350)
    beam_m = length_m / random.uniform(5.5, 7.5)
    return f"{random.choice([70, 70, 80, 80, 60, 30])},{length_m:.{decimals}f},{beam_m:.{decimals}f}"


def conditions() -> str:
    ship_type = random.choice(["fishing", "cargo", "tanker", "passenger", "tug", "pleasure"])
    area = random.choice(["harbour", "narrow_channel", "coastal", "offshore"])
    weather = random.choices(["fair", "poor_visibility", "rough", "gale", "storm"], [16, 1, 1, 1, 1])[0]
    return (
        f"{ship_type},{10 ** random.uniform(0, 5):.2f},{area},{weather},{random.randint(1, 12)},{random.randrange(24)}"
    )


TABLES: dict[str, tuple[str, Callable[[], str]]] = {
    "tonnage, metres": ("ship_type,length,beam", lambda: hull(0)),
    "tonnage, centimetres": ("ship_type,length,beam", lambda: hull(2)),
    "risk": ("ship_type,gt,area,weather,month,hour", conditions),
}

if __name__ == "__main__":
    random.seed(0)
    with tempfile.TemporaryDirectory() as folder:
        for label, (header, row) in TABLES.items():
            for rows in (10, int(sys.argv[1]) if sys.argv[1:] else 1_000_000):
                with (path := Path(folder, "table.csv")).open("w") as file:
                    print(header, file=file)
                    file.writelines(f"{row()}\n" for _ in range(rows))
                command(f"{label}, {rows:,}", label.partition(",")[0], path)
