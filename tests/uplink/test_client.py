import contextlib
import math

import pytest

from forepeak.uplink.client import Client, LinkError, read_token
from forepeak.uplink.settings import ShoreSettings
from shore import rig


def refusal(url, token_file, ca_file=None):
    with contextlib.closing(Client(url, token_file, ca_file)) as client, pytest.raises(LinkError) as caught:
        client.request("/v1/records", {}, b"\n", 1000)
    return caught.value


def test_an_unknown_authority_or_the_wrong_name_is_refused(ship, tls, tls_shore):
    assert "shore.ca_file" in str(refusal(tls_shore.url, ship.token_file))
    wrong_name = refusal(tls_shore.url.replace("127.0.0.1", "localhost"), ship.token_file, tls / "ca.pem")
    assert "Hostname mismatch" in str(wrong_name) and wrong_name.mendable
    assert "not a usable PEM certificate" in str(refusal(tls_shore.url, ship.token_file, ship.token_file))


def test_a_certificate_that_is_out_of_date_points_at_the_clock(ship, shore, program, tmp_path):
    expired = rig.certificates(program("openssl"), tmp_path / "expired", days=0)
    with contextlib.closing(rig.Shore(shore.db_url, tmp_path, expired)) as server:
        assert "clock says" in str(refusal(server.url, ship.token_file, expired / "ca.pem"))


def test_a_redirect_is_not_followed(ship, shore):
    with (
        rig.Proxy(shore.url, lambda _: "pass") as elsewhere,
        rig.Proxy(shore.url, lambda _: (307, {"Location": elsewhere.url + "/v1/records"}, b"")) as link,
    ):
        assert "redirect" in str(refusal(link.url, ship.token_file))
    assert elsewhere.fates == []


@pytest.mark.parametrize(
    ("headers", "wait_s"),
    [
        ({"Retry-After": "120"}, 120),
        ({"Retry-After": "Mon, 01 Jan 2001 00:05:00 GMT", "Date": "Mon, 01 Jan 2001 00:00:00 GMT"}, 300),
        ({"Retry-After": "9" * 400}, 86_400),
        ({"Retry-After": "soon"}, 0),
        ({}, 0),
    ],
)
def test_retry_after_is_read_in_both_forms(ship, shore, headers, wait_s):
    with rig.Proxy(shore.url, lambda _: (503, headers, b"")) as link:
        error = refusal(link.url, ship.token_file)
    assert error.retry_after_s == wait_s and not error.mendable


def test_the_token_comes_from_systemd_unless_a_file_is_named(tmp_path, monkeypatch):
    (tmp_path / "shore-token").write_text("a" * 40 + "\n")
    (tmp_path / "other").write_text("b" * 40)
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    assert (read_token(None), read_token(tmp_path / "other")) == ("a" * 40, "b" * 40)


def test_no_message_quotes_a_token(tmp_path):
    secret = "fp_ship_" + "s" * 43
    (tmp_path / "token").write_text(f"token = {secret}\r\nX-Other: 1")
    for token_file in (tmp_path / "token", secret):
        with pytest.raises(LinkError) as caught:
            read_token(token_file)
        assert secret not in str(caught.value)


@pytest.mark.parametrize(
    "url",
    ["http://shore.invalid", "http://127.0.0.1.shore.invalid", "shore.invalid", "ftp://shore.invalid", "https://",
     "https://me:secret@shore.invalid", "https://shore.invalid:port", "https://shore.invalid/?token=secret", "https://a..b"],
)  # fmt: skip
def test_an_unsafe_or_malformed_address_is_refused(url):
    with pytest.raises(ValueError, match="the shore's url") as caught:
        ShoreSettings(url)
    assert "secret" not in str(caught.value)


def test_only_a_shore_on_this_computer_has_no_limit_by_default():
    assert ShoreSettings("https://shore.invalid").daily_bytes == 250_000
    assert ShoreSettings("http://[::1]:8470").daily_bytes == math.inf
    assert ShoreSettings("http://localhost", daily_kb=30).daily_bytes == 30_000
