"""`forepeak run`."""

import logging
import os
import signal
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import click
import msgspec

from forepeak.cli.options import stored
from forepeak.config import Config
from forepeak.daemon.journal import Journal, Printed
from forepeak.daemon.loop import Daemon


@click.command()
@click.option("--port", "ports", multiple=True, metavar="DEVICE_OR_URL", help="Read this, not input.ports. Repeatable.")
@click.option("--clock-speed", default=1.0, hidden=True, help="For simulated traffic that is sent this much faster.")
@stored
def run(config: Config, state_dir: Path, ports: tuple[str, ...], clock_speed: float) -> None:
    """Keep the watch until stopped. SIGHUP reloads the config and the plugins."""
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # Until the daemon is ready for it.
    if ports:
        config = msgspec.structs.replace(config, input=msgspec.structs.replace(config.input, ports=ports))
    journal = Journal()
    logging.basicConfig(level=logging.INFO, format="%(message)s", handlers=[journal])
    daemon = Daemon(config, state_dir, journal, clock_speed)
    with redirect_stdout(Printed()), redirect_stderr(Printed()):
        reloading = daemon.run()
    if reloading:
        os.execv(sys.executable, sys.orig_argv)  # A fresh process is the only clean way to import plugins anew.
