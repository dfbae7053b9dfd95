"""Lets jupyter-server-proxy start `stridelab serve`, and show its page under Jupyter's own address."""

from __future__ import annotations

import secrets

from .executable import find_lab

# The first start of a bundle fetches NVIDIA's compiler.
SECONDS_TO_START = 300


def server_process() -> dict[str, object]:
    """Only the proxy knows the token, so the lab is closed to anybody who has not logged in to Jupyter."""
    lab = find_lab()
    token = secrets.token_urlsafe(32)
    launcher = {"title": "Stridelab"}
    icon = lab.parent.parent / "share/icons/hicolor/scalable/apps/stridelab.svg"
    if icon.exists():
        launcher["icon_path"] = str(icon)
    return {
        "command": [str(lab), "serve", "--port", "{port}", "--behind-proxy"],
        "environment": {"STRIDELAB_TOKEN": token},
        "request_headers_override": {"X-Stridelab-Token": token},
        "timeout": SECONDS_TO_START,
        "launcher_entry": launcher,
    }
