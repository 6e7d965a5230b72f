"""What an entity's proxy is, where nothing more is said of it than its kind."""

from typing import Literal

from paintover.core.frame import Class, Vec3

Shape = Literal["capsule", "box", "sphere", "cylinder"]

SIZES_M: dict[str, Vec3] = {
    "character": (0.7, 1.8, 0.7),
    "vehicle": (1.8, 1.5, 3.8),
    "pickup": (0.6, 0.6, 0.6),
    "prop": (1.0, 1.0, 1.0),
}


def shape_of(kind: str) -> Shape:
    return "capsule" if kind == "character" else "sphere" if kind == "pickup" else "box"


def class_of(kind: str) -> Class:
    return Class[kind.upper()] if kind in SIZES_M else Class.PROP
