from pathlib import Path

import motmetrics
import numpy as np
import pytest
from paintover.clips.tracking.detector import Detection
from paintover.clips.tracking.matching import Matcher, assign, iou, pair_costs
from paintover.clips.tracking.tracker import tracked


def sequence(name, file):
    """MOT's text format: frame, id, left, top, width, height."""
    return np.loadtxt(Path(motmetrics.__file__).parent / "data" / name / file, delimiter=",", usecols=range(6))


@pytest.mark.parametrize(("name", "published"), [("TUD-Campus", (13, 150, 7)), ("TUD-Stadtmitte", (45, 452, 7))])
def test_matching_agrees_with_motmetrics(name, published):
    truth, test = sequence(name, "gt.txt"), sequence(name, "test.txt")
    theirs, ours, pairs = motmetrics.MOTAccumulator(), Matcher(), set()
    for frame in np.union1d(truth[:, 0], test[:, 0]).astype(int):
        a, b = (rows[rows[:, 0] == frame] for rows in (truth, test))
        ids, tracks = a[:, 1].astype(int).tolist(), b[:, 1].astype(int).tolist()
        their_costs = 1 - motmetrics.distances.boxiou(a[:, None, 2:], b[None, :, 2:])
        theirs.update(ids, tracks, np.where(their_costs <= 0.5, their_costs, np.nan), frame)
        overlap = iou(*(np.c_[rows[:, 2:4], rows[:, 2:4] + rows[:, 4:]] for rows in (a, b)))
        matched = ours.match(ids, tracks, np.where(overlap >= 0.5, 1 - overlap, np.nan))
        pairs |= {(frame, ids[row], tracks[column]) for row, column in matched}
    events = theirs.mot_events
    kept = events[events.Type.isin(["MATCH", "SWITCH"])]
    assert pairs == {(frame, int(row.OId), int(row.HId)) for (frame, _), row in kept.iterrows()}
    counts = len(test) - len(pairs), len(truth) - len(pairs), ours.switches
    assert counts == tuple((events.Type == kind).sum() for kind in ("FP", "MISS", "SWITCH")) == published


def test_a_pair_counts_by_overlap_or_by_centre():
    truth = np.array([[0, 0, 20, 20.0]])
    overlapping, centred, neither = [0, 0, 20, 60], [9, 9, 13, 13], [11, 0, 31, 20]
    assert np.isfinite(pair_costs(truth, np.array([overlapping, centred, neither])))[0].tolist() == [True, True, False]


def test_assignment_is_not_greedy():
    assert assign(np.array([[0.1, 0.2], [0.15, np.nan]])) == [(0, 1), (1, 0)]


def test_tracks_bridge_short_gaps_and_drop_blips():
    def at(x, score=0.9):
        return Detection((x, 0, x + 10, 20), score)

    frames = [[at(3 * n)] * (n not in (5, 6)) + [at(200)] * (n == 3) + [at(400, 0.3)] for n in range(20)]
    boxes = list(tracked(frames, sure=0.5, reach_px=5))
    assert len({box.track for frame in boxes for box in frame}) == 1
    assert [(box.box[0], box.bridged) for (box,) in boxes] == [(3 * n, n in (5, 6)) for n in range(20)]
