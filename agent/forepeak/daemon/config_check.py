"""What `forepeak config check` and a reload ask of a config, beyond its types."""

import contextlib

from forepeak.api.errors import InputError
from forepeak.config import Config
from forepeak.plugins.registry import Registry


def check_config(config: Config) -> Registry:
    """Raise InputError for whatever would stop the daemon or a built-in from starting, such as a missing file."""
    registry = Registry.load(config)
    for entry in registry.loaded:
        if entry.enabled and entry.source.built_in:
            try:
                entry.create()
            except Exception as error:
                raise InputError(f"settings [{entry.name}]: {error}") from error
    if config.shore.url and config.shore.token_file:
        from forepeak.uplink.client import LinkError, read_token

        try:
            read_token(config.shore.token_file)
        except LinkError as error:
            raise InputError(f"shore.token_file: {error}") from error
    for port in config.input.ports:
        with contextlib.suppress(OSError):  # A port may come later. One that is misspelt raises InputError.
            registry.input_for(port).create().read(port)
    return registry
