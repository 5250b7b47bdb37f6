"""Run `forepeak` in this process, on tables that a test writes."""

import csv
import io

from click.testing import CliRunner

from forepeak import InputError
from forepeak.cli import forepeak


def run(*arguments):
    return CliRunner().invoke(forepeak, list(map(str, arguments)))


def printed(*arguments):
    result = run(*arguments)
    assert result.exit_code == 0, result.exception
    return result.stdout


def printed_rows(*arguments):
    return list(csv.DictReader(io.StringIO(printed(*arguments))))


def refusal(*arguments):
    """The message of a command that must fail for its input."""
    error = run(*arguments).exception
    assert isinstance(error, InputError), error
    return str(error)


def write_table(path, *lines):
    path.write_text("\n".join(lines) + "\n")
    return path
