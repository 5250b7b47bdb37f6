"""The `forepeak` command. Each subcommand is imported only when it is run."""

import os
import sys

import click

from forepeak.api.errors import InputError
from forepeak.cli.options import LazyGroup

COMMANDS = {
    "demo": ("forepeak.cli.demo:demo", "Watch simulated traffic, with the display and a local shore."),
    "run": ("forepeak.cli.run:run", "Keep the watch: the daemon."),
    "status": ("forepeak.cli.status:status", "Show inputs, own ship, threats, alerts, plugins and the link."),
    "alerts": ("forepeak.cli.alerts:alerts", "Read the local log."),
    "ack": ("forepeak.cli.crew:ack", "Acknowledge alerts."),
    "enter": ("forepeak.cli.crew:enter", "Make crew entries, such as visibility or a profile."),
    "drill": ("forepeak.cli.crew:drill", "Raise a labelled test alarm."),
    "doctor": ("forepeak.cli.doctor:doctor", "Find the transponder, or what is wrong with it."),
    "config": ("forepeak.cli.config:config", "Check a config file, or print the commented defaults."),
    "service": ("forepeak.cli.service:service", "Install or remove the systemd service."),
    "plugins": ("forepeak.cli.plugins:plugins", "List the plugins, or start a new one."),
    "replay": ("forepeak.cli.replay:replay", "Run the watch on recordings."),
    "decode": ("forepeak.cli.decode:decode", "Print the checked reports of recordings."),
    "incident": ("forepeak.cli.incident:incident", "Export the raw input around an alert."),
    "sync": ("forepeak.cli.sync:sync", "Send what is waiting to the shore, now."),
    "tonnage": ("forepeak_plugins.tonnage.command:tonnage", "Estimate the tonnage of the ships in a table."),
    "risk": ("forepeak_plugins.risk.command:risk", "Estimate how bad an accident would be in given conditions."),
    "flow": ("forepeak_plugins.flow.command:flow", "Forecast traffic counts."),
    "train": ("forepeak_export.cli:train", "Train a model and export it to ONNX."),
    "evaluate": ("forepeak_export.cli:evaluate", "Set a model beside its baselines."),
    "shore": ("forepeak_shore.cli:shore", "Receive a fleet's records, and pull them."),
}

# The optional libraries that a command may lack, and the extra that brings each.
EXTRAS = {
    "shore": ("fastapi", "jinja2", "sqlalchemy", "starlette", "uvicorn"),
    "postgres": ("psycopg",),
    "train": ("jax", "matplotlib", "onnx", "optax", "pandas", "pymoo", "scipy", "sklearn"),
}


@click.group(cls=LazyGroup, lazy=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="forepeak")
def forepeak() -> None:
    """An AIS watch for ships: warnings aboard, summaries ashore."""


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # A pool costs memory and spins, for arrays too small to gain.
    try:
        forepeak()
    except InputError as error:
        sys.exit(f"Error: {error}")
    except ModuleNotFoundError as error:
        for extra, libraries in EXTRAS.items():
            if error.name in libraries:
                sys.exit(f"Error: this needs {error.name}. Install Forepeak with its extra, as in '.[{extra}]'.")
        raise
