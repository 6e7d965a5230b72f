"""Starts the backend's process, and starts it again if it fails."""

import json
import logging
import sys
import threading
import time
import webbrowser
from contextlib import suppress

from paintover.core.files import sweep
from paintover.serving.logs import event, logging_to
from paintover.serving.settings import DEFAULT_PAGE, DEFAULT_STYLES, PAGE_LINE, ServeSettings
from paintover.serving.supervisor import READY, run_child, stop_signals
from paintover.wire.addresses import checked_endpoint, token_from_environment
from paintover.wire.messages import DEFAULT_ADDRESS

BACKEND = [sys.executable, "-P", "-X", "faulthandler", "-m", "paintover.serving.backend_process"]
_FROZEN_S, _STEADY_S, _LONGEST_PAUSE_S, _MAX_FAILED_STARTS = 300.0, 60.0, 30.0, 5


def _sweep_folders(settings: ServeSettings) -> None:
    for folder in filter(None, (settings.styles or DEFAULT_STYLES, settings.snapshots, settings.memory)):
        with suppress(OSError):
            for pattern in (".*", "*/.*", "*/*/.*"):
                sweep(folder, pattern)


def supervise(settings: ServeSettings, *, open_browser: bool = False) -> int:
    """Returns the exit code."""
    token = token_from_environment()
    checked_endpoint(settings.address, DEFAULT_ADDRESS, token)
    checked_endpoint(settings.page or DEFAULT_PAGE, DEFAULT_PAGE, token)

    def hear(line: str) -> None:
        """A restart listens where the first start did, even if that was on any free port."""
        with suppress(OSError):  # Whoever started us may have stopped listening.
            print(line, flush=True)
        if line.startswith(PAGE_LINE):
            pinned["page"] = line.removeprefix(PAGE_LINE)
        elif line.startswith(READY):
            pinned["address"] = line.removeprefix(READY)
            if open_browser and not settings.restarts:
                threading.Thread(target=webbrowser.open, args=(pinned["page"],), daemon=True).start()

    pinned: dict[str, str] = {}
    pause_s, failed_starts = 0.0, 0
    with stop_signals() as stop, logging_to(settings.log_format):
        while not stop:
            fields = json.dumps(settings.model_dump() | pinned, default=str)
            ending = run_child([*BACKEND, fields], stop, hear, max(_FROZEN_S, settings.paint_timeout_s or 0))
            _sweep_folders(settings)
            failed_starts = 0 if ending.was_ready else failed_starts + 1
            if stop:
                break
            if failed_starts and (not settings.restarts or failed_starts == _MAX_FAILED_STARTS):
                if ending.cause or settings.restarts:
                    text = f"The backend {ending.cause or 'failed'} as it started. Run `paintover doctor`."
                    event(logging.ERROR, "gave_up", text)
                return 1
            # A fault that comes back at once is tried less and less often.
            pause_s = 0.0 if ending.lived_s > _STEADY_S else min(2 * pause_s or 0.5, _LONGEST_PAUSE_S)
            news = f"The backend {ending.cause or 'failed'} at {time.strftime('%H:%M')}, and was restarted."
            settings = settings.model_copy(update={"restarts": settings.restarts + 1, "news": news})
            event(logging.ERROR, "restarted", news, cause=ending.cause, restarts=settings.restarts)
            resume_at = time.monotonic() + pause_s
            while not stop and time.monotonic() < resume_at:
                time.sleep(0.05)
    return 0
