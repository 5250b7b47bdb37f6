"""Warns of the wash from a fast vessel close by."""

from forepeak import Analyser, Finding, Settings, hookimpl, range_bearing


class WashSettings(Settings):
    within_nm: float = 1.0
    faster_than_kn: float = 20.0


class Wash(Analyser):
    name = "wash"
    needs_own_ship = True
    settings: WashSettings

    def analyse(self, picture):
        own = picture.own_ship
        for target in picture.targets.values():
            if target.is_ship and (target.sog_kn or 0) > self.settings.faster_than_kn:
                range_nm, _ = range_bearing(own.lat, own.lon, target.lat, target.lon)
                if range_nm < self.settings.within_nm:
                    text = f"{target.label}: expect wash, {target.sog_kn:.0f} kn at {range_nm:.1f} NM"
                    yield Finding("wash", "caution", text, target.mmsi, hold_s=30)


@hookimpl
def forepeak_plugins():
    return [Wash]
