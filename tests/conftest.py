import json
import signal
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

import clicklift.reduce.logs.read  # noqa: F401  # or it may first load while a limit is patched
from clicklift.cli.app import run

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, and the tests that press it would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=lambda name: pytest.fail(f"{name} in JSON"))


@pytest.fixture
def command(capsys):
    """Run `clicklift` in this process."""

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        return Finished(status, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def data():
    return Path(__file__).parent / "data"
