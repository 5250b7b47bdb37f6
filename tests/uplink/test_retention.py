from forepeak.config import Config
from forepeak.store.retention import trim
from forepeak.uplink.courier import Courier
from shore.synthetic import HOUR_S, SyntheticShip

PADDING = "x" * 900


def numbers(ship, **wanted):
    return [record["n"] for record in ship.logged() if record["event"] != "gap" and record.items() >= wanted.items()]


def test_ninety_days_without_a_link_fit_many_times_over_whatever_the_clock_says(ship):
    voyage = SyntheticShip(1)
    records = ship.log(*(record for hour in range(90 * 24) for record in voyage.hour(int(ship.now) + hour * HOUR_S)))
    trim(ship.connection, Config().store.log_mb * 1e6 / 20, now_utc=4e9)
    assert ship.outbox.backlog().records == len(records)


def test_what_is_safe_ashore_goes_first_and_leaves_no_gap(ship):
    ship.log(*(ship.event("alarm", n=n, text=PADDING) for n in range(1000)))
    Courier(ship.settings()).deliver(ship.outbox)
    ship.log(*(ship.event(n=n, text=PADDING) for n in range(1000, 1500)))
    trim(ship.connection, 1e6, ship.now)
    kept = numbers(ship)
    assert 0 < kept[0] < 1000 and kept == list(range(kept[0], 1500)) and len(ship.logged()) == len(kept)


def test_old_routine_records_go_before_alarms_and_one_record_tells_of_the_gap(ship, shore):
    for first in range(0, 6000, 1000):
        ship.now += 86_400
        ship.log(*(ship.event("caution" if n % 50 else "alarm", n=n, text=PADDING) for n in range(first, first + 1000)))
        trim(ship.connection, 1e6, ship.now)
    assert numbers(ship, priority="alarm") == list(range(0, 6000, 50)) and min(numbers(ship, priority="caution")) > 5000
    ship.connection.execute("PRAGMA wal_checkpoint")
    assert (ship.state_dir / "forepeak.db").stat().st_size < 2.5e6

    Courier(ship.settings()).deliver(ship.outbox)
    (gap,) = shore.records(kind="gap")
    assert gap["records"] == 6000 - len(numbers(ship)) and gap["since"] == "2023-11-16T00:00:00Z"
    assert gap["text"] in shore.get("/ships/1").text


def test_the_cap_holds_even_against_alarms(ship):
    ship.log(*(ship.event("alarm", n=n, text=PADDING) for n in range(2000)))
    trim(ship.connection, 1e6, ship.now)
    assert 1000 < numbers(ship)[0] < 1500 and numbers(ship)[-1] == 1999


def test_large_learned_states_push_no_records_out(ship):
    ship.connection.execute("INSERT INTO state VALUES ('lanes', zeroblob(3000000))")
    ship.log(ship.event(n=0))
    trim(ship.connection, 1e6, ship.now)
    assert numbers(ship) == [0]
