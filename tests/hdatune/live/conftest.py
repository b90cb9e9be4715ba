import pytest

import hdatune
from casas.simulation import EXAMPLE_ZONE, example_home


@pytest.fixture(scope="session")
def live_log(tmp_path_factory):
    """Four days of a simulated flat, as Home Assistant's History panel writes them."""
    log = tmp_path_factory.mktemp("live") / "history.csv"
    example_home(days=4)[0].to_csv(log, index=False)
    return log


@pytest.fixture(scope="session")
def live_run(live_log):
    """A causal run of that flat, without labels. Copy it before you change it."""
    out = live_log.with_name("run")
    return hdatune.search(target=live_log, timezone=EXAMPLE_ZONE, causal=True, executor="inline", out=out).path
