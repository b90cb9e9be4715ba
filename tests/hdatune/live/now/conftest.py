import pytest

import hdatune


@pytest.fixture(scope="session")
def run(live_run):
    """Opened once, so that its model is unpacked once."""
    return hdatune.load_run(live_run)
