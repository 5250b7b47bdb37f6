import itertools
import math
import random

from forepeak.uplink.client import LinkError
from forepeak.uplink.outbox import Backlog
from forepeak.uplink.schedule import Schedule

ROUTINE, ALARM = Backlog(5, 0), Backlog(5, 1)
DOWN = LinkError("down")


def settled(seed=0):
    schedule = Schedule(3600, 0, random.Random(seed))
    schedule.succeeded(0)
    return schedule


def waits(schedule, backlog, error, tries=12):
    times = [0]
    for _ in range(tries):
        schedule.failed(times[-1], error)
        times.append(schedule.due(backlog))
    return [later - earlier for earlier, later in itertools.pairwise(times)]


def test_an_alarm_goes_at_once_and_the_rest_waits_for_the_hour():
    schedule = settled()
    assert schedule.due(Backlog(0, 0)) == math.inf and 3600 <= schedule.due(ROUTINE) < 4000
    schedule.alarm_stored(100)
    assert schedule.due(ALARM) == 100
    schedule.succeeded(101)
    schedule.alarm_stored(105)
    assert schedule.due(ALARM) == 131


def test_calls_follow_summaries_closely_but_come_only_hourly():
    for summary_every_s in (600, 3600):
        schedule, calls = settled(), []
        for now in range(1, 86_400):
            if now % summary_every_s == 500:
                schedule.summary_stored(now)
            if now >= schedule.due(ROUTINE):
                schedule.succeeded(now)
                calls.append(now)
        assert len(calls) == 24 and all((call - 500) % summary_every_s <= 361 for call in calls)


def test_retries_slow_down_with_jitter_and_less_so_for_an_alarm():
    routine, alarm = waits(settled(), ROUTINE, DOWN), waits(settled(), ALARM, DOWN)
    assert routine[0] <= 15 and routine[:8] == sorted(routine[:8]) and 1800 <= routine[-1] <= 3600
    assert 450 <= alarm[-1] <= 900
    assert waits(settled(seed=1), ROUTINE, DOWN) != routine


def test_a_refusal_is_not_tried_again_soon():
    assert min(waits(settled(), ALARM, LinkError("revoked", mendable=True))) >= 1800


def test_a_new_alarm_cuts_a_long_wait_short_unless_the_shore_asked_for_it():
    for error, earliest, latest in [(DOWN, 30, 30), (LinkError("busy", retry_after_s=600), 600, 900)]:
        schedule = settled()
        for _ in range(12):
            schedule.failed(0, error)
        schedule.alarm_stored(10)
        assert earliest <= schedule.due(ALARM) <= latest
