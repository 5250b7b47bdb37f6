"""The files and commands that make up an installation, on this computer or in a folder that will become one."""

import os
import subprocess
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path

from forepeak.api.errors import InputError
from forepeak.config import SYSTEM_CONFIG, SYSTEM_STATE_DIR, Config
from forepeak.service import udev
from forepeak.service.first_config import first_config

UNIT = Path("/etc/systemd/system/forepeak.service")
USERS = Path("/etc/sysusers.d/forepeak.conf")
UDEV_RULE = Path("/etc/udev/rules.d/99-forepeak.rules")
COMMAND = Path("/usr/local/bin/forepeak")
USUAL_BIN = Path("/opt/forepeak/bin")
HIDDEN_FROM_THE_SERVICE = ("/home", "/root", "/run/user", "/tmp", "/var/tmp")

_USERS = f'u forepeak - "Forepeak AIS watch" {SYSTEM_STATE_DIR}\ng dialout -\n'


class Installation:
    """Both methods yield a line for the user after each step, and can be run again."""

    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        self._live = self._root == Path("/")
        if self._live and os.geteuid() != 0:
            raise InputError("this changes the system, so run it with sudo")
        if self._live and not Path("/run/systemd/system").is_dir():
            raise InputError("systemd is not running here. To prepare a system image, name its folder with --root")

    def install(self, port: Path | None, config_file: Path | None, overrides: Sequence[str]) -> Iterator[str]:
        bin_folder = service_bin_folder() if self._live else USUAL_BIN
        rule = port and udev.rule_for(port)
        if (config := self._path(SYSTEM_CONFIG)).exists():
            if overrides or (config_file and config_file.resolve() != config):
                raise InputError(f"there is a config in {config}, and it is kept: edit it, or move it away first")
            if self._live:
                Config.load(config)  # A restart on a bad config would end a watch that is running.
            yield f"Kept {config}"
        else:
            yield self._write(SYSTEM_CONFIG, first_config(config_file, overrides))
        unit = (files(__package__) / UNIT.name).read_text("utf-8")
        yield self._write(UNIT, unit.replace(str(USUAL_BIN), str(bin_folder)))
        yield self._write(USERS, _USERS)
        _run("systemd-sysusers", f"--root={self._root}", str(self._path(USERS)))
        if not os.path.lexists(command := self._path(COMMAND)):
            _make_folder(command.parent)
            command.symlink_to(bin_folder / COMMAND.name)
            yield f"Linked {command}"
        if rule:
            yield self._write(UDEV_RULE, rule)
        _run("systemctl", f"--root={self._root}", "enable", UNIT.name)
        if self._live:
            _reload(udev_too=bool(rule))
            _run("systemctl", "restart", UNIT.name)
            yield "The watch is running, and starts at every boot. See `forepeak status`."
        if not self._path(UDEV_RULE).exists():
            yield f"No port is named /dev/{udev.LINK} yet. Install again with --port, or set input.ports in {config}."

    def uninstall(self) -> Iterator[str]:
        if self._path(UNIT).exists():
            if self._live:
                _run("systemctl", "stop", UNIT.name)
            _run("systemctl", f"--root={self._root}", "disable", UNIT.name)
        had_rule = self._path(UDEV_RULE).exists()
        linked = [COMMAND] if self._path(COMMAND).is_symlink() else []  # A real file there is pip's.
        for path in map(self._path, [UNIT, USERS, UDEV_RULE, *linked]):
            if os.path.lexists(path):
                path.unlink()
                yield f"Removed {path}"
        if self._live:
            _reload(udev_too=had_rule)
        yield f"Kept the config in {SYSTEM_CONFIG.parent}, the log in {SYSTEM_STATE_DIR}, and its owner, forepeak."

    def _path(self, path: Path) -> Path:
        return self._root / path.relative_to("/")

    def _write(self, path: Path, text: str) -> str:
        """Whole or not at all, and readable by the service whatever root's umask is."""
        path = self._path(path)
        _make_folder(path.parent)
        draft = path.with_name(f".{path.name}.new")
        with draft.open("w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file)
        draft.chmod(0o644)
        draft.replace(path)
        return f"Wrote {path}"


def service_bin_folder() -> Path:
    """Where this very command is installed, provided that the service will be able to see it."""
    folder = Path(sysconfig.get_path("scripts"))
    for needed in (folder, Path(sys.executable), Path(__file__)):
        if any(needed.resolve().is_relative_to(hidden) for hidden in HIDDEN_FROM_THE_SERVICE):
            raise InputError(
                f"the service cannot see home or temporary folders, and would need {needed.resolve()}. "
                f"Install Forepeak with the system's Python in {USUAL_BIN.parent}, and run it from there"
            )
    return folder


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir()
        folder.chmod(0o755)


def _reload(udev_too: bool) -> None:
    _run("systemctl", "daemon-reload")
    if udev_too:
        _run("udevadm", "control", "--reload")
        _run("udevadm", "trigger", "--subsystem-match=tty", "--settle")


def _run(*command: str) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise InputError(f"`{' '.join(command)}` failed: {done.stderr.strip()}")
