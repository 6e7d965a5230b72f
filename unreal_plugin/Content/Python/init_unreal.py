"""The editor runs this at start-up."""

import paintover_materials
import unreal

if unreal.is_editor():
    paintover_materials.make_missing()
