"""Render passes as input: multilayer EXRs and folders of passes, from Blender, Unreal and Unity."""
