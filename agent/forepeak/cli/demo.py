"""`forepeak demo`."""

import itertools
import os
import signal
import sys
import tempfile
import time
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import click
import msgspec

from forepeak.cli.options import configured
from forepeak.cli.printing import record_line, summary_text
from forepeak.config import Config
from forepeak.demo.stage import Stage, has_shore, port_or_any
from forepeak.demo.traffic import LIVE_S, WARM_UP_S, count_history, traffic
from forepeak.recordings.stamps import stamped
from forepeak.store.database import connect_to_read

DISPLAY_PORT, SHORE_PORT = 8642, 8470


@click.command()
@click.option("--duration", type=click.FloatRange(0), metavar="SECONDS", help="End after so much live traffic.")
@click.option("--speed", default=6.0, type=click.FloatRange(1, 30), show_default=True, help="Times real time.")
@click.option("--seed", default=0, show_default=True, help="For the noise in the fixes.")
@click.option("--browser/--no-browser", default=True, help="Open the bridge display, if there is a desktop.")
@click.option("--state-dir", type=Path, metavar="DIR", help="Keep the demo's log here, not in a temporary folder.")
@configured
def demo(
    config: Config, duration: float | None, speed: float, seed: int, browser: bool, state_dir: Path | None
) -> None:
    """Sail an hour of simulated traffic through a pseudo-terminal to the real daemon, its display and a local shore.

    A ferry crosses close ahead, a tanker stops dead, and a cargo ship leaves her lane.
    """
    if state_dir is not None and state_dir.exists() and any(state_dir.iterdir()):
        raise click.BadParameter(
            "it must be empty, to keep invented traffic out of a real log", param_hint="--state-dir"
        )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        stage = Stage(Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="forepeak-demo-"))), stack)
        state_dir = state_dir or stage.folder / "ship"
        click.echo("Setting the scene...", err=True)
        seconds = traffic(int(time.time()), seed).seconds()
        settings = _settings(stage, config, seed)
        warm_up = stage.start("warm-up", "replay", _warm_up_log(stage, seconds), "--state-dir", state_dir, *settings)
        settings += _start_shore(stage)
        stage.finish("warm-up", warm_up)
        news = _news(stage, state_dir)
        wire, device = stage.open_terminal()
        live = ("--port", device, "--clock-speed", speed, "--set", f"summary.every_min={speed / 6}")
        daemon = stage.start("daemon", "run", *live, "--state-dir", state_dir, *settings)
        url = stage.address("daemon", daemon, "The bridge display is at")
        click.echo(f"The bridge display is at {url}\nTry also: forepeak status --state-dir {state_dir}", err=True)
        click.echo(f"Sailing at {speed:g} times real time. Ctrl-C ends it.\n", err=True)
        if browser and sys.stdout.isatty() and {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
            webbrowser.open(url)
        started = time.monotonic()
        live_s = LIVE_S if duration is None else min(LIVE_S, round(duration * speed))
        for second, (_, sentences) in enumerate(itertools.islice(seconds, live_s), 1):
            if daemon.poll() is not None:
                raise stage.failure("daemon")
            os.write(wire, sentences)
            for line in next(news):
                click.echo(line)
            time.sleep(max(0, started + second / speed - time.monotonic()))


def _settings(stage: Stage, config: Config, seed: int) -> list[str]:
    """The ship's own config file is never read, or the demo would sound its buzzer and call its shore."""
    history, empty = stage.folder / "counts.csv", stage.folder / "config.toml"
    history.write_text(count_history(int(time.time()) - WARM_UP_S, seed))
    empty.touch()
    overrides = [f'flow.history={{"around own ship" = "{history}"}}', f"display.port={port_or_any(DISPLAY_PORT)}"]
    chosen = config.file if click.get_current_context().params["config_file"] else empty
    return ["--config", str(chosen), *(f"--set={override}" for override in (*overrides, *config.overrides))]


def _warm_up_log(stage: Stage, seconds: Iterator[tuple[float, bytes]]) -> Path:
    path, past = stage.folder / "warm-up.nmea", itertools.islice(seconds, WARM_UP_S)
    path.write_bytes(b"".join(stamped(line, utc) for utc, wire in past for line in wire.splitlines()))
    return path


def _start_shore(stage: Stage) -> list[str]:
    """Returns the settings by which the ship reaches it."""
    if not has_shore():
        click.echo("There is no shore in this demo: install Forepeak with its `shore` extra to get one.", err=True)
        return []
    database = ("--db", f"sqlite:///{stage.folder}/shore.db", "--config", stage.folder / "config.toml")
    ship_token = stage.finish("enrol", stage.start("enrol", "shore", "enrol", "WAYFARER", *database))
    reader = stage.start("reader", "shore", "add-reader", "demo", *database)
    shore = stage.start("shore", "shore", "serve", "--port", port_or_any(SHORE_PORT), *database)
    reader_token, url = stage.finish("reader", reader), stage.address("shore", shore, "The shore is at")
    stage.start("pull", "shore", "pull", "--url", url, "--token-file", reader_token, "--follow")
    click.echo(f"The shore's pages are at {url} (log in with {reader_token.read_text().strip()})", err=True)
    return [f"--set=shore.url={url}", f"--set=shore.token_file={ship_token}", "--set=shore.every_s=3"]


def _news(stage: Stage, state_dir: Path) -> Iterator[list[str]]:
    """Each step gives the lines for what is new in the ship's log, and in what a manager pulls from the shore."""
    log, pulled = connect_to_read(state_dir), stage.folder / "pull.out"
    pulled.touch()
    seen = log.execute("SELECT coalesce(max(seq), 0) FROM records").fetchone()[0]
    live_ids, read_bytes = set(), 0
    while True:
        lines = []
        for seq, body in log.execute("SELECT seq, body FROM records WHERE seq > ?", (seen,)).fetchall():
            seen, record = seq, msgspec.json.decode(body)
            live_ids.add(record["id"])
            if record["event"] != "summary" or not has_shore():
                lines.append(f"aboard  {record_line(record)}")
        arrived = pulled.read_bytes()[read_bytes:].rpartition(b"\n")[0]
        read_bytes += len(arrived)
        for record in map(msgspec.json.decode, filter(None, arrived.splitlines())):
            if record["event"] == "summary" and record["id"] in live_ids:
                lines.append(click.style(f"ashore  summary from {record['ship']}: {summary_text(record)}", fg="green"))
        yield lines
