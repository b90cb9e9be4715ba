import subprocess
import sys

from hdatune.live.extra import MODULES
from tests.conftest import ROOT


def test_all_but_the_two_live_commands_works_without_the_extra():
    code = f"""
import sys
sys.modules.update(dict.fromkeys({MODULES}))
import hdatune, hdatune.cli, hdatune.live.archive
hdatune.Recogniser
hdatune.cli.main()
"""
    done = subprocess.run([sys.executable, "-c", code, "serve", "run"], capture_output=True, text=True, cwd=ROOT)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "needs the extra live" in done.stderr
