"""The backend's Prometheus metrics. No label holds a word that a client chose, so their number is fixed."""

from collections.abc import Callable, Sequence, Sized
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector

from paintover.wire import messages as m
from paintover.wire.release import release

_QUICK_S = (0.002, 0.004, 0.008, 0.012, 0.016, 0.025, 0.033, 0.05, 0.1, 0.25, 1, 5, 30)
_SLOW_S = (0.03, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 120, 600)


class Metrics:
    """Gauges are read only when somebody asks for them. `modes` has each open session's."""

    def __init__(
        self, renderer: str, modes: Callable[[], list[str]], unread: Callable[[], int], peers: Callable[[], Sized]
    ) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        Info("paintover", "What is running", registry=registry).info({"version": release(), "renderer": renderer})

        def counter(name: str, text: str, *labels: str) -> Counter:
            return Counter(f"paintover_{name}", text, labels, registry=registry)

        def gauge(name: str, text: str, *labels: str) -> Gauge:
            return Gauge(f"paintover_{name}", text, labels, registry=registry)

        def histogram(name: str, text: str, buckets: Sequence[float], *labels: str) -> Histogram:
            return Histogram(f"paintover_{name}", text, labels, buckets=buckets, registry=registry)

        self.refusals = counter("refusals", "Messages answered with an error", "code")
        self.closures = counter("sessions_closed", "Sessions that have ended", "reason")
        self.crashes = counter("painter_crashes", "Crashes that the painter recovered from")
        self.restarts = counter("restarts", "Times that the whole backend has been restarted")
        self.paint_seconds = histogram("paint_seconds", "Painting one chunk", _SLOW_S)
        self._paint_age = histogram("paint_age_seconds", "The age of a live reply's paint", _SLOW_S)
        replies = counter("replies", "Frames answered", "mode", "status")
        reply_seconds = histogram("reply_seconds", "From a frame's arrival to its answer", _QUICK_S, "mode")
        self._replies = {(mode, s): replies.labels(mode, s) for mode in get_args(m.Mode) for s in get_args(m.Status)}
        self.reply_seconds = {mode: reply_seconds.labels(mode) for mode in get_args(m.Mode)}
        is_open = gauge("sessions", "Open sessions", "mode")
        is_open.labels("live").set_function(lambda: modes().count("live"))
        is_open.labels("exact").set_function(lambda: modes().count("exact"))
        gauge("connections", "Connections, with a session or without").set_function(lambda: len(peers()))
        gauge("unread_answers", "Answers that wait for their clients to read").set_function(unread)

    def count_reply(self, mode: str, header: m.ReplyHeader) -> None:
        self._replies[mode, header.status].inc()
        if header.status == "held":
            self._paint_age.observe(header.paint_age_s)
