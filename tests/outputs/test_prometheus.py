"""The page is read by the Prometheus project's own parser."""

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from forepeak import PluginHealth
from forepeak_plugins.prometheus import Prometheus, PrometheusSettings
from outputs.watch import Watch

AWKWARD_PORT = '/dev/a "b"\\c\nd'


@pytest.fixture
def scraped(free_port):
    watch, port = Watch(inputs=[AWKWARD_PORT]), free_port()
    with (
        watch.running(Prometheus(PrometheusSettings(port=port))),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=30) as client,
    ):
        yield watch, client


def test_the_metrics_give_the_state_of_the_watch_and_name_no_vessel(scraped):
    watch, client = scraped
    watch.plugins = [PluginHealth("collision", "analyser", "1", "failing", runs=4, mean_ms=2.0)]
    watch.raise_alert(1, "alarm")
    watch.raise_alert(2, "alarm")
    watch.acknowledge(2)
    page = client.get("/metrics").text
    families = list(text_string_to_metric_families(page))
    values = {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}
    expected = {
        ("forepeak_alerts", "alarm"): 2,
        ("forepeak_alerts", "emergency"): 0,
        ("forepeak_alerts_unacknowledged", "alarm"): 1,
        ("forepeak_alerts_by_kind", "collision"): 2,
        ("forepeak_reports_total",): 12,
        ("forepeak_dropped_total", "bad checksum"): 3,
        ("forepeak_input_up", AWKWARD_PORT): 1,
        ("forepeak_own_position_known",): 0,
        ("forepeak_plugin_up", "collision"): 0,
        ("forepeak_plugin_mean_seconds", "collision"): 0.002,
    }
    assert {key: values[key] for key in expected} == expected
    assert {family.type for family in families} == {"counter", "gauge"}
    assert "ALPHA" not in page and "244000001" not in page


def test_a_stuck_watch_fails_the_scrape(scraped):
    watch, client = scraped

    def stuck():
        raise TimeoutError

    watch.view = stuck
    assert client.get("/metrics").status_code == 503
