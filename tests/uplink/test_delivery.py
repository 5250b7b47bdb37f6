import contextlib
import gzip
import random
import sqlite3

import pytest

from forepeak.uplink.client import UNSEEN_BYTES, LinkError
from forepeak.uplink.courier import DAY_S, HANDSHAKE_BYTES, Courier
from forepeak.uplink.settings import USUAL_DAILY_KB
from shore import rig
from shore.synthetic import HOUR_S, SyntheticShip


def courier(ship, **settings):
    return Courier(ship.settings(**settings), lambda: ship.now)


def noise(size):
    return random.Random(size).randbytes(size // 2).hex()


def test_after_thirty_days_without_a_link_alarms_go_first_and_the_backlog_drains_within_budget(
    ship, shore, tls, tls_shore, free_port
):
    voyage, metered = SyntheticShip(1), {"daily_kb": 100, "ca_file": str(tls / "ca.pem")}
    for _ in range(30):
        ship.log(*(record for hour in range(1, 25) for record in voyage.hour(int(ship.now) + hour * HOUR_S)))
        ship.now += DAY_S
        with pytest.raises(LinkError, match="cannot be reached"):
            courier(ship, url=f"http://127.0.0.1:{free_port()}", **metered).deliver(ship.outbox)
    backlog = ship.logged()
    alarms = [record["id"] for record in backlog if record.get("priority") == "alarm"]

    sender, hours = courier(ship, url=tls_shore.url, **metered), 0
    while not sender.deliver(ship.outbox):
        ship.now, hours = ship.now + HOUR_S, hours + 1
        ship.log(*voyage.hour(int(ship.now)))
        assert hours < 10 * 24

    arrived = shore.records()
    assert len(alarms) > 10 and [record["id"] for record in arrived[: len(alarms)]] == alarms[::-1]
    assert arrived[len(alarms)]["event"] == "summary" and arrived[len(alarms)]["time"] >= backlog[-1]["time"]
    assert sorted(record["id"] for record in arrived) == sorted(record["id"] for record in ship.logged())
    assert hours > 24 and 70_000 < max(ship.outbox.ledger().spent.values()) <= 80_000


def test_alarms_have_a_share_of_their_own_and_a_restart_renews_nothing(ship, shore):
    ship.log(*(ship.event(text=noise(1000 + n)) for n in range(200)))
    assert not courier(ship, daily_kb=50).deliver(ship.outbox, paced=False)
    routine = len(shore.records())
    assert not courier(ship, daily_kb=50).deliver(ship.outbox, paced=False) and len(shore.records()) == routine

    ship.log(*(ship.event("alarm", text=noise(1000 + n)) for n in range(50)))
    courier(ship, daily_kb=50).deliver(ship.outbox, paced=False)
    assert {record["priority"] for record in shore.records()[routine:]} == {"alarm"} and ship.outbox.backlog().alarms
    assert 40_000 < sum(ship.outbox.ledger().spent.values()) <= 50_000


def test_a_clock_that_steps_away_and_back_finds_its_day_spent(ship):
    ship.log(*(ship.event(text=noise(1000 + n)) for n in range(200)))
    sent = []
    for step_s in (0, -1e9, 1e9):
        ship.now += step_s
        (sender := courier(ship, daily_kb=30)).deliver(ship.outbox, paced=False)
        sent.append(sender.sent)
    assert sent[0] and sent[1] and not sent[2]


def test_an_attempt_is_charged_before_it_starts_and_a_failed_one_stays_charged(ship, shore):
    ship.log(ship.event(text=noise(20_000)))
    charged = []

    def lose(_):
        with contextlib.closing(sqlite3.connect(ship.state_dir / "forepeak.db")) as other:
            charged.append(sum(type(ship.outbox)(other).ledger().spent.values()))
        return "lose reply"

    with rig.Proxy(shore.url, lose) as link, pytest.raises(LinkError, match="answer was lost"):
        courier(ship, url=link.url).deliver(ship.outbox)
    assert charged[0] > 10_000 + HANDSHAKE_BYTES and 10_000 < sum(ship.outbox.ledger().spent.values()) < 14_000
    assert ship.outbox.backlog().records == 1


def test_handshakes_are_counted_and_later_ones_are_cheaper(ship, tls, tls_shore):
    sender, spent = courier(ship, url=tls_shore.url, ca_file=str(tls / "ca.pem")), []
    for _ in range(2):
        ship.log(ship.event())
        sender.deliver(ship.outbox)
        spent.append(sum(ship.outbox.ledger().spent.values()) - sum(spent))
    assert spent[0] - 1500 > spent[1] > 1500 + UNSEEN_BYTES


def test_batches_shrink_until_a_poor_link_carries_them(ship, shore):
    ship.log(*(ship.event(text=noise(500 + n)) for n in range(150)))
    with rig.Proxy(shore.url, lambda body: "pass" if len(body) < 6000 else "lose request") as link:
        sender = courier(ship, url=link.url)
        for _ in range(40):
            with contextlib.suppress(LinkError):
                sender.deliver(ship.outbox)
    assert len(shore.records()) == 150 and link.fates[0] == "lose request"


@pytest.mark.parametrize(
    "answer",
    [rig.LOGIN_PAGE, (200, {}, b""), (200, {}, b'{"digest": "other", "receipt": 1}'), (200, {}, bytes(10**6))],
    ids=["login page", "empty", "another batch's receipt", "endless"],
)
def test_only_the_digest_of_the_batch_marks_it_as_sent(ship, shore, answer):
    ship.log(ship.event())
    with rig.Proxy(shore.url, lambda _: answer) as link, pytest.raises(LinkError, match="not the shore's"):
        courier(ship, url=link.url).deliver(ship.outbox)
    assert ship.outbox.backlog().records == 1


def test_a_record_too_large_for_the_budget_goes_as_its_headline(ship, shore):
    ship.log(ship.event(text="ALPHA", evidence={"dump": noise(240_000)}), ship.event(text="BRAVO"))
    assert courier(ship, daily_kb=USUAL_DAILY_KB).deliver(ship.outbox)
    first, second = shore.records()
    assert (first["text"], second["text"]) == ("ALPHA", "BRAVO") and first["cut_from"] > 240_000


def test_a_shore_restored_from_a_backup_is_refilled_with_just_what_it_lost(ship, shore, tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "shore.db")) as live, sqlite3.connect(":memory:") as backup:
        for text in ("kept", "lost", "lost too"):
            ship.log(ship.event("alarm", text=text))
            courier(ship).deliver(ship.outbox)
            if text == "kept":
                live.backup(backup)
        backup.backup(live)
    ship.log(ship.event(text="new"))
    bodies = []

    def lose_the_first_reply(body):
        bodies.append(gzip.decompress(body))
        return "pass" if len(bodies) > 1 else "lose reply"

    with rig.Proxy(shore.url, lose_the_first_reply) as link:
        with pytest.raises(LinkError):
            courier(ship, url=link.url).deliver(ship.outbox)
        assert courier(ship, url=link.url).deliver(ship.outbox)
    assert [record["text"] for record in shore.records()] == ["kept", "new", "lost", "lost too"]
    assert not any(b"kept" in body for body in bodies)
