"""Plays a scenario's groups, one fixed step at a time. Counts change where the camera will see it."""

from itertools import count

import numpy as np
from numpy.random import Generator

from paintover.clips.scenarios import formations
from paintover.clips.scenarios.camera_rig import CameraRig
from paintover.clips.scenarios.layout import ScenarioLayout, spacing_of
from paintover.clips.scenarios.members import Member, overlaps
from paintover.clips.scenarios.schedule import CountChange, peak_of, steps_of
from paintover.clips.scenarios.spawn_points import SpawnPoints, radius_of
from paintover.clips.scenarios.spec import Group
from paintover.core.frame import Array

_EXIT_S = 2.5


def _capped(vector: Array, length: float) -> Array:
    return vector * min(1.0, length / max(float(np.linalg.norm(vector)), 1e-9))


class Crowd:
    def __init__(self, layout: ScenarioLayout, rig: CameraRig, rng: Generator) -> None:
        self._layout, self._scenario, self._ground = layout, layout.scenario, layout.ground
        self._rig, self._rng, self._spawn_points = rig, rng, SpawnPoints(layout, rig, rng)
        self._step_s, self._ids, self._time_s = 1 / self._scenario.fps, count(1), 0.0
        self._ways: dict[str, tuple[Array, Array]] = {}
        self._due: dict[int, list[tuple[Group, CountChange]]] = {}
        self._departures: dict[int, list[tuple[Group, CountChange]]] = {}
        self._peaks = {group.name: peak_of(self._scenario, group) for group in self._scenario.cast}
        self.members: list[Member] = []
        # Those with fixed places come first, so that the rest can keep clear of them.
        for group in sorted(self._scenario.cast, key=lambda g: (g.movement != "path", g.movement != "stand")):
            for _ in range(group.count):
                self._add(group, at_start=True)
            for step in steps_of(self._scenario, group):
                self._due.setdefault(step.frame, []).append((group, step))
                if step.how == "exit":
                    setting_off = max(0, step.frame - round(_EXIT_S * self._scenario.fps))
                    self._departures.setdefault(setting_off, []).append((group, step))

    def advance(self, frame: int) -> None:
        """Become the state of this frame, which is the one after the last."""
        self._time_s = frame / self._scenario.fps
        if frame:
            for member, push in zip(self.members, overlaps(self.members), strict=True):
                self._move(member, _capped(push / 2, 3 * self._step_s), frame)
        for group, step in self._departures.pop(frame, ()):
            self._send_off(group, step)
        for group, step in self._due.pop(frame, ()):
            for _ in range(step.after - step.before):
                self._add(group, walks_in=step.how == "enter")
            if step.after < step.before:
                self._remove(group, step)

    def _of(self, group: Group) -> list[Member]:
        return [member for member in self.members if member.group.name == group.name]

    def _seen(self, group: Group, points: list[Array]) -> Array:
        return self._rig.sees(np.reshape(points, (-1, 3)) + np.array((0, group.size[1] / 2, 0)), self._time_s)

    def _free_point(self, group: Group, time_s: float, close_to: Array | None = None) -> Array:
        claimed = [(m.at if m.goal is None else m.goal, radius_of(m.group)) for m in self.members]
        others = np.reshape([(*point, radius) for point, radius in claimed], (-1, 4))
        return np.array(self._ground.points[self._spawn_points.open(group, time_s, others, close_to)])

    def _slot_pose(self, group: Group, slot: int) -> tuple[Array, float]:
        if formation := self._layout.moving_formations.get(group.name):
            return formation.pose(slot, self._time_s)[:2]
        across, along = spacing_of(group)
        side, back = formations.centred(group.formation or "grid", self._peaks[group.name])[slot]
        home = self._spawn_points.home(group, self._scenario.frames / self._scenario.fps / 2)
        start = self._ground.points[home]
        node, at = self._ground.slide(
            home, start, start + np.array((side * across, 0, -back * along)), radius_of(group)
        )
        at[1] = self._ground.points[node, 1]
        return at, float(np.arctan2(side, -back)) if group.formation == "ring" else 0.0

    def _add(self, group: Group, *, at_start: bool = False, walks_in: bool = False) -> None:
        rng, slot = self._rng, 0
        if group.movement == "path" or group.formation not in (None, "scatter"):
            taken = {member.slot for member in self._of(group)}
            free = [n for n in range(self._peaks[group.name]) if n not in taken][: 1 if at_start else 16]
            slot = free[self._seen(group, [self._slot_pose(group, n)[0] for n in free]).argmax()]
            at, yaw = self._slot_pose(group, slot)
        else:
            # What stands from the start is strewn along the whole of the camera's journey.
            horizon_s = self._scenario.frames / self._scenario.fps if group.movement == "stand" else 0.5
            at = self._free_point(group, rng.uniform(0, horizon_s) if at_start else self._time_s)
            yaw = rng.uniform(-np.pi, np.pi)
        start = self._spawn_points.exit_point(group, at, self._time_s) if walks_in else at
        node, pace, stride = self._ground.nearest(start)[0], rng.uniform(0.85, 1.15), rng.uniform(0.1, 3)
        member = Member(next(self._ids), group, self._time_s, start, node, yaw, pace, stride, slot, stray=start - at)
        member.post = at if group.movement == "stand" else None
        member.moving = walks_in or (group.movement == "path" and group.speed > 0)
        if walks_in:
            member.goal, member.goal_until_s = at, self._time_s + 6
        self.members.append(member)

    def _send_off(self, group: Group, step: CountChange) -> None:
        staying = [member for member in self._of(group) if member.leaves is None]
        exits = {
            member: self._spawn_points.exit_point(group, member.at, step.frame / self._scenario.fps)
            for member in staying
        }
        staying.sort(key=lambda member: round(float(np.linalg.norm(exits[member] - member.at)), 3))
        for member in staying[: step.before - step.after]:
            member.leaves, member.goal = step.frame, exits[member]

    def _remove(self, group: Group, step: CountChange) -> None:
        members = self._of(group)
        seen, luck = self._seen(group, [member.at for member in members]), self._rng.random(len(members))
        ranks = [
            (m.leaves != step.frame if step.how == "exit" else m.leaves is not None, not in_view, draw)
            for m, in_view, draw in zip(members, seen, luck, strict=True)
        ]
        gone = {members[n] for n in sorted(range(len(members)), key=ranks.__getitem__)[: step.before - step.after]}
        self.members = [member for member in self.members if member not in gone]

    def _move(self, member: Member, push: Array, frame: int) -> None:
        step_s, group = self._step_s, member.group
        if member.leaves is not None and member.goal is not None:
            way = (member.goal - member.at) / max(member.leaves - frame, 1)
            member.step_to(self._ground, member.at, member.at + _capped(way, (3 * member.speed + 1) * step_s), step_s)
        elif group.movement in ("path", "stand"):
            self._keep_place(member, push)
        else:
            goal, facing = (
                self._chase_target(member) if group.movement == "chase" else (self._walk_target(member), None)
            )
            desired_velocity = _capped(2 * (goal - member.at) * (1, 0, 1), member.speed)
            member.velocity += (desired_velocity - member.velocity) * min(
                1.0, (2 if group.kind == "vehicle" else 5) * step_s
            )
            member.step_to(self._ground, member.at, member.at + member.velocity * step_s + push, step_s, facing)

    def _keep_place(self, member: Member, push: Array) -> None:
        step_s, formation = self._step_s, self._layout.moving_formations.get(member.group.name)
        base, heading, grounded = formation.pose(member.slot, self._time_s) if formation else (member.post, None, True)
        assert base is not None
        member.stray = member.stray - _capped(member.stray * min(1.0, 3 * step_s), max(member.speed, 1) * step_s)
        if formation and formation is not self._layout.moving_formations.get("player"):
            member.stray = member.stray + push
        facing = heading if np.linalg.norm(member.stray) < 1.5 else None
        if grounded:
            member.node = self._ground.nearest(base)[0]
            member.step_to(self._ground, base, base + member.stray, step_s, facing)
        else:
            member.arrive(base + member.stray, step_s, facing)

    def _walk_target(self, member: Member) -> Array:
        """A wanderer's goal: somewhere in view, as far towards it as one can walk straight."""
        if (
            member.goal is None
            or self._time_s >= member.goal_until_s
            or np.linalg.norm((member.goal - member.at)[::2]) < 0.4
        ):
            target = self._free_point(member.group, self._time_s + 1.5, member.at)
            member.goal = self._ground.slide(member.node, member.at, target, radius_of(member.group))[1]
            member.goal_until_s = self._time_s + self._rng.uniform(2.5, 5)
        return member.goal

    def _chase_target(self, member: Member) -> tuple[Array, float | None]:
        """Where a chaser makes for, and which way it faces once it has closed in."""
        ground, group = self._ground, member.group
        post = self._layout.posts.get(group.name)
        target = self._layout.focus(self._time_s) if post is None else ground.points[post]
        keep_m = 0.7 * self._rig.distance_m if self._scenario.camera == "first_person" else 1.5
        away = (member.at - target) * (1, 0, 1)
        if (distance := float(np.linalg.norm(member.at - target))) < (
            keep_m := keep_m * member.pace**3 + radius_of(group)
        ) + 0.5:
            return member.at + away * (keep_m / max(distance, 0.1) - 1), float(np.arctan2(-away[0], -away[2]))
        if group.name not in self._ways or np.linalg.norm(self._ways[group.name][0] - target) > 1.5:
            self._ways[group.name] = target, ground.towards(ground.nearest(target)[0], 2 * radius_of(group))
        node, onward = member.node, self._ways[group.name][1]
        for _ in range(5):
            node = int(onward[node]) if onward[node] >= 0 else node
        return np.asarray(ground.points[node]), None
