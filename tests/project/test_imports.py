"""The directions in which the four packages may depend on each other."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import forepeak

ROOT = Path(__file__).parents[2]
ALLOWED = {
    "agent/forepeak": ("forepeak.",),
    "plugins/forepeak_plugins": (),
    "export/forepeak_export": ("forepeak_export.", "forepeak_plugins."),
    # The wire format and the command-line options are written once, aboard.
    "shore/forepeak_shore": ("forepeak_shore.", "forepeak.uplink.", "forepeak.cli.options."),
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", ALLOWED)
def test_a_package_imports_only_the_public_api_and_what_it_is_allowed(package):
    public = {"forepeak", *(f"forepeak.{name}" for name in forepeak.__all__)}
    for path in (ROOT / package).rglob("*.py"):
        itself = ".".join(path.relative_to(ROOT).parts[1:3]).removesuffix(".py") + "."
        for name in imports(path):
            if name.startswith("forepeak") and name not in public:
                assert f"{name}.".startswith((itself, *ALLOWED[package])), f"{path} imports {name}"


def test_every_public_name_exists():
    assert all(getattr(forepeak, name) is not None for name in forepeak.__all__)


def loaded_by(code):
    script = f"import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr)); {code}"
    return set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr.split()
    )


def test_help_loads_no_numpy():
    assert "numpy" not in loaded_by("sys.argv = ['forepeak', '--help']; import forepeak.cli; forepeak.cli.main()")


def test_the_watch_loads_nothing_that_is_for_training_or_for_people():
    loaded = loaded_by("import forepeak.cli.run, forepeak.testing as t; s = t.Scenario(); s.own_ship(); s.run(0.1)")
    assert "onnxruntime" in loaded
    assert not loaded & {"sklearn", "scipy", "pandas", "jax", "rich", "fastapi", "sqlalchemy"}
