"""The contract caption: six sections that bind each proxy colour to a look and say what must be kept.

It holds one subject for each colour, only positive statements, and no counts or places, which the video gives.
"""

from collections.abc import Mapping, Sequence

from numpy.random import Generator

from paintover.clips.manifest import Subject
from paintover.clips.visibility import color_name
from paintover.core.frame import PROXY_COLORS, Frame
from paintover.core.proxies import shape_of

_USUAL_LOOKS = {
    "character": "a fully dressed character whose outfit is mainly {color}",
    "vehicle": "a detailed vehicle with {color} bodywork",
    "pickup": "a gleaming {color} collectable",
}


def note_subjects(subjects: dict[str, Subject], frame: Frame, looks: Mapping[str, str | None]) -> None:
    """Add a subject for each proxy colour in the frame that has none yet. `looks` describes groups by name."""
    for entity in frame.entities:
        name, color, kind = entity.group or entity.kind, color_name(entity.color), entity.kind
        if color not in subjects:
            subjects[color] = Subject(
                name=name, kind=kind, color=color, shape=shape_of(kind), description=looks.get(name)
            )


def with_absent_cast(subjects: Sequence[Subject], most: int, rng: Generator) -> list[Subject]:
    """The subjects, shuffled among up to `most` who never appear, so that presence must be learned from the video."""
    spare = [color for color in PROXY_COLORS if color not in {subject.color for subject in subjects}]
    absent = []
    for color in rng.permutation(spare)[: rng.integers(1, most + 1) if most else 0].tolist():
        # Modelled on a real subject, or the wording alone would give the absent ones away.
        model = subjects[int(rng.integers(len(subjects)))] if subjects else None
        kind, look = (model.kind, model.description) if model else ("character", None)
        shape = model.shape if model else shape_of(kind)
        description = look and model and look.replace(model.color, color)
        absent.append(Subject(name="absent", kind=kind, color=color, shape=shape, description=description or None))
    everyone = [*subjects, *absent]
    return [everyone[n] for n in rng.permutation(len(everyone))]


def _sentence(text: str) -> str:
    text = " ".join(text.split())
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "!", "?")) else ".")


def _look(subject: Subject) -> str:
    usual = _USUAL_LOOKS.get(subject.kind, "a finished object marked in {color}").format(color=subject.color)
    return " ".join((subject.description or usual).split()).rstrip(".")


def caption(subjects: Sequence[Subject], setting: str | None, style: str | None, shot: Sequence[str] = ()) -> str:
    """`shot` has sentences on the camera, light and weather."""
    tags = [f"<Subject {number}>" for number in range(1, len(subjects) + 1)]
    setting = _sentence(setting or "A game level in play")
    sections = {
        "subject_definitions": [
            *(
                f"{tag} is {_look(s)}; each {s.color} {s.shape} in <Video 1> stands for it."
                for tag, s in zip(tags, subjects, strict=True)
            ),
            "<Video 1> is the blockout source, in which plain grey forms stand for the scenery.",
        ],
        "summary": [f"[video editing] <Video 1> is painted over as finished game footage. {setting}"],
        "retention_analysis": [
            *(
                f"{tag}: partially_preserved. It takes the position, size, count and heading of the {s.color} "
                f"{s.shape} forms, and comes and goes with their timing."
                for tag, s in zip(tags, subjects, strict=True)
            ),
            "<Video 1>: partially_preserved. The camera, layout and timing carry over, and empty space stays empty.",
        ],
        "detailed_description": [
            _sentence(style or "The picture has the materials, light and detail of a finished game"),
            " ".join(["[Shot 1]", setting, *map(_sentence, shot), "Each subject moves as its proxy does."]),
        ],
        "overall_soundscape": ["The quiet ambience of the place, with the sounds of whatever moves through it."],
        "non_diegetic_music": ["N/A"],
    }
    return "\n\n".join("\n".join([f"{header}:", *lines]) for header, lines in sections.items()) + "\n"
