"""One `stridelab serve`, as a child of the kernel."""

from __future__ import annotations

import http.client
import json
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from .executable import LabError

# The server ends when its input is closed, which Linux does however the kernel ends. This shell outlives
# both, and removes the workspace.
SERVE_AND_CLEAN_UP = '"$@"; rm -rf "$0"'


class Server:
    """Serves a temporary workspace, so that nothing a cell does can reach the student's own."""

    def __init__(self, lab: Path, files: Mapping[str, bytes], main: str, options: Sequence[str]) -> None:
        """Puts `files` in the workspace, and opens `main` with these options of `stridelab serve`."""
        self.workspace = Path(tempfile.mkdtemp(prefix="stridelab-cell-"))
        for name, contents in files.items():
            (self.workspace / name).parent.mkdir(parents=True, exist_ok=True)
            (self.workspace / name).write_bytes(contents)
        serve = [str(lab), "serve", "--port", "0", "--until-input-ends", "--workspace", str(self.workspace)]
        command = ["sh", "-c", SERVE_AND_CLEAN_UP, str(self.workspace), *serve]
        command.append(str(self.workspace / main))
        with tempfile.TemporaryFile("w+", errors="replace") as errors:
            # Jupyter interrupts the kernel's whole process group, which must not end other cells' servers.
            self._process = subprocess.Popen(
                [*command, *options],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                start_new_session=True,
            )
            try:
                assert self._process.stdout
                address = urlsplit(self._process.stdout.readline().decode(errors="replace").strip())
                if address.port is None:
                    self._process.wait()
                    errors.seek(0)
                    raise LabError(errors.read().strip() or "The lab ended without saying why.")
            except BaseException:
                self.close()
                raise
        self._port = address.port
        self._token = parse_qs(address.query)["token"][0]

    def close(self) -> None:
        """Stops whatever is running, and returns once the workspace is gone."""
        assert self._process.stdin and self._process.stdout
        self._process.stdin.close()
        self._process.wait()
        self._process.stdout.close()

    def is_running(self) -> bool:
        return self._process.poll() is None

    def call(self, path: str, request: Mapping[str, object]) -> Any:
        """Makes one of the protocol's calls, and returns its reply."""
        status, body = self._exchange("POST", path, json.dumps(request).encode())
        reply = json.loads(body)
        if status != 200:
            raise LabError(reply["error"])
        return reply

    def command(self, kind: str, **fields: object) -> None:
        self.call("api/command", {"command": {"type": kind, **fields}})

    def page_file(self, name: str) -> bytes | None:
        """Returns one of the web page's files, or None if this lab lacks it."""
        status, body = self._exchange("GET", name, None)
        return body if status == 200 else None

    def _exchange(self, method: str, path: str, body: bytes | None) -> tuple[int, bytes]:
        gone = "The lab that ran this cell has ended. Run the cell again."
        # Once the server has ended, its port may be another program's.
        if not self.is_running():
            raise LabError(gone)
        connection = http.client.HTTPConnection("127.0.0.1", self._port)
        try:
            headers = {"X-Stridelab-Token": self._token, "Content-Type": "application/json"}
            connection.request(method, "/" + path, body, headers)
            response = connection.getresponse()
            return response.status, response.read()
        except (OSError, http.client.HTTPException) as error:
            raise LabError(gone) from error
        finally:
            connection.close()
