"""Runs every check over a clip's stored files, in one pass."""

from collections.abc import Iterable, Sequence
from itertools import repeat

from paintover.clips import manifest as mf
from paintover.clips.clip import Clip
from paintover.clips.depth_units import DepthUnitCheck
from paintover.clips.validation.alignment import AlignmentCheck
from paintover.clips.validation.counts import CountCheck
from paintover.clips.validation.entity_bounds import EntityBoundsCheck
from paintover.clips.validation.findings import Report, ValidationFinding
from paintover.clips.validation.spawn_timing import SpawnTimingCheck
from paintover.core.files import replacing
from paintover.core.frame import Array, Frame


def validate(clip: Clip) -> Report:
    targets = clip.pictures(mf.TARGET) if clip.target else repeat(None, clip.manifest.frames)
    return validate_frames(zip(clip.frames(), clip.records(), targets, strict=True), clip.manifest.plan)


def validate_frames(
    ticks: Iterable[tuple[Frame, Sequence[mf.EntityLine], Array | None]], plan: Sequence[mf.PlannedCount]
) -> Report:
    """Each tick is a frame, its records and its target."""
    alignment, spawn_timing, bounds, counts = (
        AlignmentCheck(),
        SpawnTimingCheck(),
        EntityBoundsCheck(),
        CountCheck(plan),
    )
    target, depth_unit, wrong_unit = None, DepthUnitCheck(), None
    for frame, records, target in ticks:
        wrong_unit = wrong_unit or depth_unit.notice(frame)
        alignment.add(frame, target)
        spawn_timing.add(frame, target)
        bounds.add(frame, records)
        counts.add(frame.index, records)
    findings = list(alignment.findings())
    faulty = {finding.subject for finding in findings}
    # The other checks rest on depth and ids, and would only repeat a fault of those under another name.
    if not faulty & {"depth", "instances"}:
        findings += [*(() if "target" in faulty else spawn_timing.findings()), *bounds.mismatches(), *bounds.buried()]
    findings += counts.findings
    if wrong_unit:
        findings.append(ValidationFinding(severity="warning", check="depth_unit", subject="depth", message=wrong_unit))
    proven = dict(sorted(alignment.proven.items())) | {"records": bounds.proven}
    if target is not None:
        proven["target"] = max(proven.get("target", 0), spawn_timing.proven)
    passed = not any(finding.severity == "error" for finding in findings)
    if passed and (unproven := [name for name in ["color", *alignment.unproven()] if not proven.get(name)]):
        names = ", ".join(dict.fromkeys(unproven))
        message = f"Nothing shows that {names} and depth are of one tick: too little moves, or there is no depth."
        findings.append(ValidationFinding(severity="warning", check="alignment", subject=names, message=message))
    return Report(passed=passed, proven=proven, findings=findings)


def store_report(clip: Clip, report: Report) -> None:
    with replacing(clip.folder / mf.VALIDATION) as partial:
        partial.write_text(report.model_dump_json(indent=2) + "\n", "utf-8", newline="\n")
