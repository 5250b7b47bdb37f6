"""The same voyages as other receivers would have heard them.

Public recordings of harbours are sparse and lack speed and course, while those of the open sea are dense and complete.
Unless each is also shown the other way, the network takes the quality of reception for the kind of traffic.
"""

import numpy as np
from scipy.interpolate import Akima1DInterpolator

from forepeak import KNOT
from forepeak_export.anomaly.voyages import Array, Voyage
from forepeak_plugins.anomaly.chart import lat_lon

_UNBROKEN_S = 200.0
_GLITCH_SHARE = 0.0005
_HASTENED_SHARE = 0.12


def lacks_motion(voyage: Voyage) -> bool:
    return bool(np.isnan(voyage.sog_kn).all())


def reheard(voyage: Voyage, rng: np.random.Generator) -> Voyage:
    draw = rng.random()
    if lacks_motion(voyage):
        return voyage if draw < 0.3 else _with_motion(voyage, rng.choice([0, 0, 20, 30]), rng)
    if rng.random() < _HASTENED_SHARE:
        voyage = _hastened(voyage, rng.uniform(1.3, 2.4))
    voyage = _with_glitches(voyage, rng)
    if draw < 0.45:
        return voyage
    if draw < 0.55:
        return voyage.take(rng.random(len(voyage.time)) < rng.uniform(0.15, 0.6))
    if draw < 0.65:
        return _thinned(voyage, 30)
    if draw < 0.75:
        return _thinned(voyage, 60)
    if draw < 0.88:
        return _resampled(voyage, 60)
    unknown = np.full_like(voyage.time, np.nan)
    return _thinned(voyage._replace(sog_kn=unknown, cog_deg=unknown, heading_deg=unknown), rng.choice([10, 65, 65, 90]))


def in_miniature(voyages: list[Voyage], size: float) -> list[Voyage]:
    """The same waters, smaller and in less time: the quicker turns of small craft, heard more often."""
    if size == 1:
        return voyages
    centre, small = np.mean([voyage.point[0] for voyage in voyages]), []
    for voyage in voyages:
        point = centre + (voyage.point - centre) * size
        scale_m = np.cos(np.radians(lat_lon(point, np)[0]))
        small.append(voyage._replace(time=voyage.time * size, point=point, scale_m=scale_m))
    return small


def _hastened(voyage: Voyage, factor: float) -> Voyage:
    """The same track at the pace of a fast craft, of which few recordings hold speed and course."""
    sog_kn = np.where(voyage.sog_kn > 1, (voyage.sog_kn * factor).round(1), voyage.sog_kn)
    return voyage._replace(time=voyage.time[0] + (voyage.time - voyage.time[0]) / factor, sog_kn=sog_kn)


def _thinned(voyage: Voyage, every_s: float) -> Voyage:
    return voyage.take(np.unique(voyage.time // every_s, return_index=True)[1])


def _even_times(voyage: Voyage, every_s: float) -> Array:
    """Times at an even rate, wherever the vessel was being heard."""
    starts, gaps = voyage.time[:-1], np.diff(voyage.time)
    slots = np.ceil(starts / every_s)[:, None] + np.arange(np.ceil(_UNBROKEN_S / every_s))
    inside = (slots * every_s < voyage.time[1:, None]) & (gaps <= _UNBROKEN_S)[:, None]
    return np.asarray(slots[inside] * every_s)


def _resampled(voyage: Voyage, every_s: float) -> Voyage:
    """As publishers do who interpolate tracks to a fixed rate."""
    time = _even_times(voyage, every_s)
    point, scale_m, sog_kn, course = (
        np.interp(time, voyage.time, column)
        for column in (voyage.point, voyage.scale_m, voyage.sog_kn, np.exp(1j * np.radians(voyage.cog_deg)))
    )
    return Voyage(voyage.mmsi, time, point, scale_m, sog_kn, np.angle(course, deg=True) % 360, time * np.nan)


def _with_motion(voyage: Voyage, every_s: float, rng: np.random.Generator) -> Voyage:
    """Speed and course from a curve through the positions, with the jitter of a hull in a seaway."""
    time = _even_times(voyage, every_s) if every_s else voyage.time
    curve = Akima1DInterpolator(voyage.time, np.c_[voyage.point.real, voyage.point.imag], method="makima")
    scale_m = np.interp(time, voyage.time, voyage.scale_m)
    point, velocity = curve(time) @ [1, 1j], curve(time, 1) @ [1, 1j] * scale_m
    return heard(voyage.mmsi, time, point, velocity, scale_m, rng)._replace(smoothed=True)


def heard(mmsi: int, time: Array, point: Array, velocity: Array, scale_m: Array, rng: np.random.Generator) -> Voyage:
    """The reports of a true motion."""
    jitter_ms = np.exp(rng.uniform(np.log(0.02), np.log(0.25))) * np.minimum(np.abs(velocity) / 2, 1)
    velocity = velocity + jitter_ms * (rng.normal(size=(len(time), 2)) @ [0.7, 1j]) * np.exp(1j * np.angle(velocity))
    point = point - velocity / scale_m * rng.uniform(0, rng.uniform(0, 2), len(time))  # Fixes are a little late.
    cog_deg = np.angle(velocity, deg=True).round(1) % 360
    heading_deg = cog_deg + rng.normal(rng.normal(0, 3), 2, len(time)) if rng.random() < 0.4 else time * np.nan
    return Voyage(mmsi, time, point, scale_m, (np.abs(velocity) / KNOT).round(1), cog_deg, heading_deg)


def _with_glitches(voyage: Voyage, rng: np.random.Generator) -> Voyage:
    """Single reports with a wrong speed or course, which are faults of the sensor and not manoeuvres."""
    speed, course = rng.random((2, len(voyage.time))) < _GLITCH_SHARE
    return voyage._replace(
        sog_kn=np.where(speed, voyage.sog_kn * rng.choice([0, 0, 0.5, 2], len(speed)), voyage.sog_kn),
        cog_deg=np.where(course, rng.uniform(0, 360, len(course)), voyage.cog_deg),
    )
