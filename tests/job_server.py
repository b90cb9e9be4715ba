"""A stand-in for Ray's Jobs API on loopback. It really runs a job, at once and without Ray."""

import http.server
import io
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from hdatune.utils import versions

TOKEN = "0123abcd"
ROOT = Path(__file__).parents[1]
RUNNER = """
import sys
from hdatune.executors import EXECUTORS
from hdatune.jobs import entrypoint
from hdatune.tuning import plan
from hdatune.utils import versions

sys.path.append({root!r})
EXECUTORS["ray"], plan.DEAREST_SECONDS = "tests.executors:Elsewhere", 0
{prelude}
sys.exit(entrypoint.main())
"""


def lend_bytecode(folder):
    """Compiling the packages again would take longer than most jobs. Python trusts bytecode by its source's time."""
    for file in folder.rglob("*.py"):
        if (original := ROOT / file.relative_to(folder)).is_file() and original.read_bytes() == file.read_bytes():
            shutil.copystat(original, file)
            if (cache := original.with_name("__pycache__")).is_dir() and not file.with_name(cache.name).exists():
                shutil.copytree(cache, file.with_name(cache.name))


class JobServer(http.server.HTTPServer):
    """While ``shown_lines`` is set, a job has the ``status`` given, and only that much of its log.

    With ``token`` None it has no authentication, and refuses any token, as Ray does.
    """

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.folder = f"http://127.0.0.1:{self.server_port}", Path(folder)
        self.ray_version, self.prelude = versions.installed()["ray"], ""
        self.packages, self.jobs, self.token = {}, {}, TOKEN
        self.shown_lines, self.status = None, "RUNNING"

    def run(self, request):
        folder = self.folder / request["submission_id"]
        zipfile.ZipFile(io.BytesIO(self.packages[request["runtime_env"]["working_dir"]])).extractall(folder)
        lend_bytecode(folder)
        command = [sys.executable, "-c", RUNNER.format(prelude=self.prelude, root=str(ROOT))]
        self.jobs[folder.name] = subprocess.run(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )

    def answer(self, verb, parts, body):
        if parts == ["version"]:
            return {"ray_version": self.ray_version}
        if verb == "PUT":
            self.packages[f"gcs://{parts[-1]}"] = body
        elif parts == ["jobs", ""]:
            self.run(json.loads(body))
        elif parts[-1] == "stop":
            self.status = "STOPPED"
        else:
            job = self.jobs[parts[1]]
            status = self.status if self.shown_lines else "FAILED" if job.returncode else "SUCCEEDED"
            log = "".join(job.stdout.splitlines(keepends=True)[: self.shown_lines])
            return {"status": status, "message": log[-20_000:], "logs": log + 'hdatune-job-1 {"kind": "rec'}
        return {}


class Handler(http.server.BaseHTTPRequestHandler):
    def respond(self):
        body, given = self.rfile.read(int(self.headers.get("Content-Length", 0))), self.headers["Authorization"]
        token = self.server.token
        status, text = 403 if given and token else 401, ""
        if given == (token and f"Bearer {token}"):
            try:
                status, text = 200, json.dumps(self.server.answer(self.command, self.path.split("/")[2:], body))
            except KeyError:
                status, text = 404, "Job does not exist"
        self.send_response(status)
        self.end_headers()
        self.wfile.write(text.encode())

    do_GET = do_PUT = do_POST = respond

    def log_message(self, *_):
        pass
