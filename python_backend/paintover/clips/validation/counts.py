"""Holds each group's count against its schedule, frame by frame."""

from collections import defaultdict
from collections.abc import Sequence

from paintover.clips.manifest import EntityLine, PlannedCount
from paintover.clips.validation.findings import ValidationFinding


class CountCheck:
    def __init__(self, plan: Sequence[PlannedCount]) -> None:
        self.findings: list[ValidationFinding] = []
        self._due: dict[int, list[PlannedCount]] = defaultdict(list)
        for entry in plan:
            self._due[entry.frame].append(entry)
        self._wanted: dict[str, int] = {}
        self._last: dict[int, EntityLine] = {}
        self._wrong: set[str] = set()

    def add(self, index: int, records: Sequence[EntityLine]) -> None:
        now = {record.id: record for record in records}
        for entry in self._due.get(index, ()):
            self._wanted[entry.group] = entry.count
            changed = [
                r for n, r in (self._last | now).items() if r.group == entry.group and (n in now) != (n in self._last)
            ]
            # Those who enter and exit are meant to do so out of sight.
            if index and entry.how in ("spawn", "die") and (unseen := sum(record.box is None for record in changed)):
                message = (
                    f"{unseen} of the {len(changed)} {entry.group} that {entry.how} on frame {index} are off screen."
                )
                self._report("warning", "off_screen", entry.group, index, f"{message} Lower size_px to see more.")
        for group, wanted in self._wanted.items():
            count = sum(record.group == group for record in records)
            if count != wanted and group not in self._wrong:
                self._wrong.add(group)
                message = f"Frame {index} has {count} {group}, and the schedule says {wanted}."
                self._report("error", "schedule", group, index, f"{message} Show exactly each tick's cast.")
        self._last = now

    def _report(self, severity: str, check: str, subject: str, frame: int, message: str) -> None:
        fields = {"severity": severity, "check": check, "subject": subject, "frame": frame, "message": message}
        self.findings.append(ValidationFinding.model_validate(fields))
