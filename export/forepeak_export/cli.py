"""`forepeak train` and `forepeak evaluate`."""

import pkgutil
from pathlib import Path

import click

import forepeak_plugins
from forepeak import Config, LazyGroup, configured

MODELS = {
    "tonnage": "The KNN that estimates tonnage.",
    "risk": "The ELM that estimates accident severity.",
    "flow": "The SVR that forecasts traffic.",
    "anomaly": "The GRU that predicts tracks and flags abnormal ones.",  # Last, since it trains the longest.
}


def _commands(verb: str) -> dict[str, tuple[str, str]]:
    return {model: (f"forepeak_export.{model}.commands:{verb}", about) for model, about in MODELS.items()}


@click.group(cls=LazyGroup, lazy=_commands("train") | {"all": (f"{__name__}:rebuild", "Every shipped model.")})
def train() -> None:
    """Train a model and export it to ONNX."""


@click.group(cls=LazyGroup, lazy=_commands("evaluate"))
def evaluate() -> None:
    """Set a model beside its baselines, on data that it never saw."""


@click.command("all")
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=Path, help="Write MODEL/model.onnx under this folder, not over the shipped models.")
@configured
def rebuild(config: Config, data: Path, out: Path | None) -> None:
    """Rebuild every shipped model from a folder with tracks/train, ships, accidents and flow."""
    for model in MODELS:
        path = (out or Path(forepeak_plugins.__file__).parent) / model / "model.onnx"
        pkgutil.resolve_name(f"forepeak_export.{model}.commands:rebuild")(data, path)
