"""Uses what docs/python.md of 602e01f describes, and nothing else: `python client.py ADDRESS CLIP_DIR`."""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from paintover import Camera, Client, Entity, Frame, PaintoverError, read_clip, write_clip

address, recorded = sys.argv[1], list(read_clip(sys.argv[2]))

with Client(address, mode="exact", style="neon", strength=0.9, seed=5, compress=True, name="old program") as client:
    painted = list(client.stream(recorded))
    assert [(r.index, r.status, r.style) for r in painted] == [(f.index, "painted", "neon") for f in recorded]

    client.set_style("ink", strength=1.0)
    client.send(Frame(index=100, time_s=10.0, color=np.full((37, 65, 3), 128, np.uint8)))
    client.flush()
    reply = client.receive(timeout_s=60.0)
    assert (reply.index, reply.style, reply.style_revision, reply.color.shape) == (100, "ink", 1, (37, 65, 3))

with tempfile.TemporaryDirectory() as folder:
    write_clip(Path(folder, "pairs"), zip(recorded, (r.color for r in painted), strict=True), fps=4, description="Town")
    assert [len(f.entities) for f in read_clip(Path(folder, "pairs"))] == [len(f.entities) for f in recorded]

# A wall 6 m ahead of a camera that looks along -Z, and a gem in front of it.
world_from_gem = np.eye(4)
world_from_gem[2, 3] = -3.0
wall = Frame(
    index=0,
    time_s=0.0,
    color=np.full((64, 96, 3), 150, np.uint8),
    depth_m=np.full((64, 96), 6.0),
    classes=np.full((64, 96), 4, np.uint8),
    camera=Camera(80.0, 80.0, 48.0, 32.0, np.diag([1.0, -1.0, -1.0, 1.0])),
    entities=[Entity(1, "pickup", "yellow", world_from_gem, (0.5, 0.5, 0.5), group="gems")],
    level="wall",
    instructions={"weather": "rain"},
)
with Client(address, mode="live", style="winter") as client:
    for index in range(5000):
        client.send(replace(wall, index=index, time_s=index / 24))
        if (reply := client.receive(timeout_s=60.0)).status != "unpainted":
            break
    assert reply.status in ("painted", "held") and reply.paint_age_s >= 0
    client.edit_memory("pin", (8, 8, 40, 40))
    client.edit_memory("save")

try:
    Client(address, style="never-made").close()
except PaintoverError as error:
    assert (error.code, error.field) == ("style", "style")
    print("ok")
