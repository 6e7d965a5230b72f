"""Answers a `calibrate` message."""

from collections.abc import Sequence

from paintover.errors import PaintoverError
from paintover.wire import messages as m
from paintover.wire.frames import FrameReader
from paintover.wire.headers import Part


def calibration_report(header: m.Calibrate, parts: Sequence[Part], conventions: m.Conventions) -> m.Calibration:
    try:
        FrameReader(conventions).read(header, parts)
        finding = m.Finding(check="pitch", passed=True, message="Every image has the bytes that its layout needs.")
    except PaintoverError as error:
        finding = m.Finding(check="pitch", passed=False, message=str(error))
    return m.Calibration(passed=finding.passed, findings=[finding])
