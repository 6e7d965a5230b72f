"""Every material of the library, by family and by name. Nothing is generated until it is asked for."""

from paintover.styles.materials.library import (
    drawn,
    elements,
    masonry,
    metal,
    paving,
    plants,
    plaster,
    scifi,
    terrain,
    tiles,
    timber,
)
from paintover.styles.materials.procedural.preset import Preset

FAMILIES = {
    module.__name__.rpartition(".")[2]: [value for value in vars(module).values() if isinstance(value, Preset)]
    for module in (masonry, paving, timber, plaster, metal, scifi, tiles, terrain, plants, elements, drawn)
}
LIBRARY = {preset.name: preset for family in FAMILIES.values() for preset in family}
