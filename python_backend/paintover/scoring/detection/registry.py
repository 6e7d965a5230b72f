"""Chooses a detector by name."""

from collections.abc import Callable, Sequence
from pathlib import Path

from paintover.clips.manifest import Subject
from paintover.clips.tracking.detector import Detector
from paintover.scoring.detection.builtin import BuiltinDetector
from paintover.scoring.detection.pretrained import PretrainedDetector

_ALIASES = {"detr": "facebook/detr-resnet-50", "owlv2": "google/owlv2-base-patch16-ensemble", "sam3": "facebook/sam3"}

DetectorFor = Callable[[Sequence[Subject]], Detector]


def load_detector(name: str) -> DetectorFor:
    """A function that gives the detector, ready to look for a clip's subjects."""
    detector: Detector
    if name == "sandbox" or name.endswith(".safetensors"):
        detector = BuiltinDetector() if name == "sandbox" else BuiltinDetector(Path(name))
    else:
        detector = PretrainedDetector(_ALIASES.get(name, name))

    def ready(subjects: Sequence[Subject]) -> Detector:
        detector.look_for(subjects)
        return detector

    return ready
