import pytest

from display.watch import Watch
from forepeak_plugins.display import Display, DisplaySettings


@pytest.fixture
def watch():
    return Watch()


@pytest.fixture
def serve(watch, free_port):
    """Starts the display on the hand-set watch, and returns it with its `url`."""
    started = []

    def start(**settings):
        display = Display(DisplaySettings(**{"port": free_port()} | settings))
        display.url = f"http://127.0.0.1:{display.settings.port}"
        started.append(display)
        display.start(watch)
        return display

    yield start
    for display in started:
        display.stop()


@pytest.fixture
def token_file(tmp_path):
    """As Notepad saves it."""
    path = tmp_path / "display.token"
    path.write_bytes(b"\xef\xbb\xbfa-secret-of-some-length\r\n")
    return str(path)
