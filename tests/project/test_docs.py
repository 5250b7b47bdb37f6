"""The manual's commands, settings and links, taken from the pages themselves."""

import os
import re
import shlex
import subprocess
import sysconfig
from pathlib import Path

import click
import pytest
import tomli

from forepeak.cli import forepeak
from forepeak.config import Config

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("plugins/*/*/*.md")]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def pages_with(language):
    pages = sorted(page for page in PAGES if blocks(page, language))
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def lines(page, language):
    return "".join(blocks(page, language)).replace("\\\n", " ").splitlines()


@pages_with("console")
def test_the_commands_after_a_prompt_run(page, tmp_path):
    env = os.environ | {"PATH": f"{sysconfig.get_path('scripts')}:{os.environ['PATH']}", "HOME": str(tmp_path)}
    script = "\n".join(line[2:] for line in lines(page, "console") if line.startswith("$ "))
    done = subprocess.run(["bash", "-exo", "pipefail", "-c", script], cwd=tmp_path, env=env, capture_output=True)
    assert script and done.returncode == 0, done.stderr.decode()


@pages_with("sh")
def test_the_other_commands_and_their_options_exist(page):
    for line in lines(page, "sh"):
        for target in re.findall(r"^make (\w+)", line):
            assert f"\n{target}:" in (ROOT / "Makefile").read_text()
        for script in re.findall(r"\bbenchmarks/\w+\.py", line):
            assert (ROOT / script).exists()
        for call in re.findall(r"^(?:sudo (?:-u \S+ )?)?(?:\S*/bin/)?forepeak ([^|>&]*)", line):
            command, words = forepeak, shlex.split(call, comments=True)
            while isinstance(command, click.Group) and words and not words[0].startswith("-"):
                command = command.get_command(click.Context(command), words.pop(0))
                assert command, line
            known = {"--help", *(name for option in command.params for name in option.opts + option.secondary_opts)}
            assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known, line


@pages_with("toml")
def test_the_built_in_settings_are_valid(page):
    for block in blocks(page, "toml"):
        tables = tomli.loads(block)
        if "wash" not in tables:  # The tutorial's own test covers that.
            assert Config.of({}, tables) != Config.of({})


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
