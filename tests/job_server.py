"""A stand-in for Ray's Jobs API on loopback. It really runs a job, at once and without Ray."""

import http.server
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

from hdatune.utils import versions

TOKEN = "0123abcd"
RUNNER = """
import sys
from hdatune.jobs import entrypoint
from hdatune.tuning import plan
from hdatune.studies import optimize
from hdatune.executors import base
from hdatune.utils import versions

def run_job(work):
    yield base.Ready()
    schedule, bench = work.schedule(), optimize.Workbench(work.material)
    while batch := schedule.next_batch(4):
        schedule.record(batch, records := batch.run(bench))
        yield base.Results(batch.split, records, "there", 0)

optimize.run_job, plan.DEAREST_SECONDS = run_job, 0
{prelude}
sys.exit(entrypoint.main())
"""


class JobServer(http.server.HTTPServer):
    """While ``shown_lines`` is set, a job has the ``status`` given, and only that much of its log."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.folder = f"http://127.0.0.1:{self.server_port}", Path(folder)
        self.ray_version, self.prelude = versions.installed()["ray"], ""
        self.packages, self.jobs = {}, {}
        self.shown_lines, self.status = None, "RUNNING"

    def run(self, request):
        folder = self.folder / request["submission_id"]
        zipfile.ZipFile(io.BytesIO(self.packages[request["runtime_env"]["working_dir"]])).extractall(folder)
        command = [sys.executable, "-c", RUNNER.format(prelude=self.prelude)]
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
            return {"status": status, "message": log, "logs": log + 'hdatune-job-1 {"kind": "rec'}
        return {}


class Handler(http.server.BaseHTTPRequestHandler):
    def respond(self):
        body, given = self.rfile.read(int(self.headers.get("Content-Length", 0))), self.headers["Authorization"]
        status, text = 403 if given else 401, ""
        if given == f"Bearer {TOKEN}":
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
