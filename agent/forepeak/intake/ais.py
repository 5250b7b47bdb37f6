"""AIS payloads to reports. pyais reads the fields; lengths, ranges and "not available" codes are checked here."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from pyais import bit_vector, messages

from forepeak.api.messages import Position, Report, SafetyText, Static
from forepeak.api.vessel import Particulars, Station
from forepeak.intake.sentences import DroppedError

MAX_MMSI = 999_999_999
AUXILIARY_CRAFT = range(980_000_000, 990_000_000)


def decode_payload(payload: bytes, fill_bits: int, own: bool) -> Report:
    bits = bit_vector(payload, fill_bits)
    layout = _LAYOUTS.get(bits.get(0, 6))
    if layout is None:
        raise DroppedError("message type not used")
    fields_type, fewest_bits, most_bits, build = layout
    if not fewest_bits <= len(bits) <= most_bits:
        raise DroppedError("wrong length")
    if fields_type is messages.MessageType24:
        _check_part(bits)
    fields = fields_type.from_vector(bits)
    if fields.mmsi > MAX_MMSI or not (fields.mmsi or own):
        raise DroppedError("impossible MMSI")
    return build(fields, bits, own)


def _check_part(bits: Any) -> None:
    part = bits.get(38, 2)
    if part > 1:
        raise DroppedError("unknown part number")
    if part == 1 and len(bits) < 162:
        raise DroppedError("wrong length")


def _place(fields: Any) -> tuple[float | None, float | None]:
    lat, lon = fields.lat, fields.lon
    return (lat, lon) if -90 <= lat <= 90 and -180 <= lon <= 180 else (None, None)


def _below(value: Any, not_available: float) -> Any:
    return value if value < not_available else None


def _text(text: str | None) -> str | None:
    """An @ ends the text: what follows it is padding or rubbish."""
    return (text or "").partition("@")[0].strip() or None


def _particulars(fields: Any, **known: Any) -> Particulars:
    """Zeros on the bow and port sides alone mean that the size is known but the antenna's place is not."""
    bow, stern, port, starboard = fields.to_bow, fields.to_stern, fields.to_port, fields.to_starboard
    if bow or port:
        known |= {"to_bow_m": bow, "to_stern_m": stern} if bow + stern else {}
        known |= {"to_port_m": port, "to_starboard_m": starboard} if port + starboard else {}
    return Particulars(length_m=bow + stern or None, beam_m=port + starboard or None, **known)


def _ship(
    fields: Any,
    station: Station,
    own: bool,
    turn: float | None = None,
    status: int | None = None,
    particulars: Particulars | None = None,
) -> Position:
    lat, lon = _place(fields)
    sog, cog, heading, second = fields.speed, fields.course, fields.heading, fields.second
    return Position(
        fields.mmsi,
        station,
        lat,
        lon,
        sog if sog < 102.15 else None,  # 102.2 stands for "this or more", which from a ship is a sensor's fault.
        cog if cog < 360 else None,
        heading if heading < 360 else None,
        turn,
        status,
        second if second < 60 else None,
        fields.msg_type,
        own,
        particulars,
    )


def _class_a(fields: Any, bits: Any, own: bool) -> Report:
    turn = fields.turn if type(fields.turn) is float else None  # The codes without a rate come as enum members.
    return _ship(fields, "class_a", own, turn, bits.get(38, 4))


def _class_b(fields: Any, bits: Any, own: bool) -> Report:
    return _ship(fields, "class_b", own)


def _class_b_extended(fields: Any, bits: Any, own: bool) -> Report:
    particulars = _particulars(fields, name=_text(fields.shipname), ship_type=bits.get(263, 8) or None)
    return _ship(fields, "class_b", own, particulars=particulars)


def _long_range(fields: Any, bits: Any, own: bool) -> Report:
    motion = _below(fields.speed, 63), _below(fields.course, 360)
    return Position(fields.mmsi, "class_a", *_place(fields), *motion, None, None, bits.get(40, 4), None, 27, own)


def _aircraft(fields: Any, bits: Any, own: bool) -> Report:
    motion = _below(fields.speed, 1023), _below(fields.course, 360)
    return Position(fields.mmsi, "aircraft", *_place(fields), *motion, second=_below(fields.second, 60), message_type=9)


def _base_station(fields: Any, bits: Any, own: bool) -> Report:
    try:
        stated = datetime(fields.year, fields.month, fields.day, fields.hour, fields.minute, fields.second, tzinfo=UTC)
        utc = stated.timestamp() if 1990 < fields.year < 2100 else None
    except ValueError:
        utc = None
    return Position(fields.mmsi, "base_station", *_place(fields), message_type=4, utc=utc)


def _aid(fields: Any, bits: Any, own: bool) -> Report:
    name = bits.get_str(43, 120)
    if bits.get(157, 6):  # The name fills its field, so it may go on in the extension.
        name = name.ljust(20) + bits.get_str(272, (len(bits) - 272) // 6 * 6)
    particulars = _particulars(fields, name=_text(name), virtual=bool(fields.virtual_aid))
    second = _below(fields.second, 60)
    return Position(fields.mmsi, "aid", *_place(fields), second=second, message_type=21, particulars=particulars)


def _voyage(fields: Any, bits: Any, own: bool) -> Report:
    particulars = _particulars(
        fields,
        name=_text(fields.shipname),
        callsign=_text(fields.callsign),
        imo=fields.imo if 0 < fields.imo < 2**30 - 1 else None,
        ship_type=bits.get(232, 8) or None,  # pyais folds the reserved codes together.
        draught_m=fields.draught or None,
        destination=_text(fields.destination),
    )
    return Static(fields.mmsi, particulars, 5, own)


def _class_b_static(fields: Any, bits: Any, own: bool) -> Report:
    if fields.partno == 0:
        return Static(fields.mmsi, Particulars(name=_text(fields.shipname)), 24, own)
    known: dict[str, Any] = {"callsign": _text(fields.callsign), "ship_type": fields.ship_type or None}
    if fields.mmsi in AUXILIARY_CRAFT:
        return Static(fields.mmsi, Particulars(mothership_mmsi=bits.get(132, 30) or None, **known), 24, own)
    return Static(fields.mmsi, _particulars(fields, **known), 24, own)


def _safety_text(fields: Any, bits: Any, own: bool) -> Report:
    start, addressee = (72, fields.dest_mmsi) if fields.msg_type == 12 else (40, None)
    text = _text(bits.get_str(start, (len(bits) - start) // 6 * 6))
    return SafetyText(fields.mmsi, text or "", addressee, own)


# By message type: pyais's class, the fewest and most bits, and what to make of it. Receivers often miscount the
# fill bits, so five either way are allowed where that cuts no field that is used.
_LAYOUTS: dict[int, tuple[Any, int, int, Callable[[Any, Any, bool], Report]]] = {
    1: (messages.MessageType1, 163, 173, _class_a),
    2: (messages.MessageType2, 163, 173, _class_a),
    3: (messages.MessageType3, 163, 173, _class_a),
    4: (messages.MessageType4, 163, 173, _base_station),
    5: (messages.MessageType5, 420, 432, _voyage),
    9: (messages.MessageType9, 163, 173, _aircraft),
    12: (messages.MessageType12, 72, 1008, _safety_text),
    14: (messages.MessageType14, 40, 1008, _safety_text),
    18: (messages.MessageType18, 163, 173, _class_b),
    19: (messages.MessageType19, 307, 317, _class_b_extended),
    21: (messages.MessageType21, 272, 368, _aid),
    24: (messages.MessageType24, 160, 173, _class_b_static),
    27: (messages.MessageType27, 96, 168, _long_range),
}
