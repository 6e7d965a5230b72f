"""Writes small glTF levels for tests."""

import base64
import io
import json
import struct
from pathlib import Path
from urllib.parse import quote

import numpy as np
from PIL import Image

_COMPONENT_TYPES = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}

# A metre each way, standing on its origin and facing outwards.
BOX = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (0, 1) for z in (-0.5, 0.5)], np.float32)
BOX_QUADS = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
BOX_TRIANGLES = BOX_QUADS[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
PILLARS = [(x, 0, z) for x in (-6, -2, 2, 6) for z in (-5, 5)]


def turn(axis, degrees):
    """A quaternion."""
    half = np.radians(degrees) / 2
    return [*(np.divide(axis, np.linalg.norm(axis)) * np.sin(half)), np.cos(half)]


def grid_triangles(rows, columns):
    corner = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    return (corner + np.array([0, 1, columns + 1, 0, columns + 1, columns])).reshape(-1, 3)


def sphere(radius=1.0, rings=8, to_degrees=180):
    """Positions and triangles. It is a dome with `to_degrees=90`."""
    down, around = np.meshgrid(
        np.linspace(0, np.radians(to_degrees), rings + 1), np.linspace(0, 2 * np.pi, 2 * rings + 1), indexing="ij"
    )
    points = np.stack([np.sin(down) * np.cos(around), np.cos(down), np.sin(down) * np.sin(around)], axis=-1)
    return points.reshape(-1, 3) * radius, grid_triangles(rings + 1, 2 * rings + 1)


def picture_bytes(pixels, format="PNG"):
    Image.fromarray(np.asarray(pixels, np.uint8)).save(file := io.BytesIO(), format, lossless=True)
    return file.getvalue()


def world_triangles(scene):
    """N x 3 x 3: every triangle of a `Scene`, in the world."""
    placed = ((mesh.positions[mesh.triangles], world) for mesh in scene.meshes for world in mesh.world_from_mesh)
    return np.concatenate([corners @ world[:3, :3].T + world[:3, 3] for corners, world in placed])


class GltfWriter:
    """Each method adds one thing, and returns its index. Keywords are glTF's own, and `json` may be edited freely."""

    def __init__(self):
        self.json = {"asset": {"version": "2.0"}}
        self.data = bytearray()
        self._boxes = {}

    def add(self, kind, **item):
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def view(self, data, **more):
        self.data += bytes(-len(self.data) % 4)
        index = self.add("bufferViews", buffer=0, byteOffset=len(self.data), byteLength=len(data), **more)
        self.data += data
        return index

    def accessor(self, values, dtype=np.float32, *, padding=0, **more):
        """With `padding`, that many components of rubbish follow each element."""
        values = np.asarray(values, dtype).reshape(len(values), -1)
        stored = np.pad(values, ((0, 0), (0, padding)), constant_values=77)
        view = self.view(stored.tobytes(), **({"byteStride": stored[0].nbytes} if padding else {}))
        shape = {"componentType": _COMPONENT_TYPES[values.dtype.name], "type": _TYPES[values.shape[1]]}
        return self.add("accessors", bufferView=view, count=len(values), **shape, **more)

    def texture(self, pixels, format="PNG", **more):
        image = self.add(
            "images", bufferView=self.view(picture_bytes(pixels, format)), mimeType=f"image/{format.lower()}"
        )
        return self.add("textures", source=image, **more)

    def material(self, name="", color=(1, 1, 1, 1), pixels=None, **more):
        pbr = {"baseColorFactor": color, "metallicFactor": 0}
        if pixels is not None:
            pbr["baseColorTexture"] = {"index": self.texture(pixels)}
        return self.add("materials", name=name, pbrMetallicRoughness=pbr, **more)

    def mesh(self, positions=BOX, triangles=BOX_TRIANGLES, material=None, mode=4, **attributes):
        """Other attributes go by glTF's names, as in `TEXCOORD_0=uvs`."""
        accessors = {name: self.accessor(values) for name, values in {"POSITION": positions, **attributes}.items()}
        accessor = self.json["accessors"][accessors["POSITION"]]
        accessor.update(min=np.min(np.float32(positions), axis=0), max=np.max(np.float32(positions), axis=0))
        primitive = {"attributes": accessors, "mode": mode}
        if triangles is not None:
            primitive["indices"] = self.accessor(np.ravel(triangles), np.uint32)
        if material is not None:
            primitive["material"] = material
        return self.add("meshes", primitives=[primitive])

    def node(self, name="", at=(0, 0, 0), **more):
        """A marker, unless it has a `mesh`."""
        return self.add("nodes", name=name, **({} if "matrix" in more else {"translation": at}) | more)

    def box(self, name, at, size, material=None, **more):
        """Its bottom face is centred on `at`. Boxes of one material are instances of one mesh."""
        if material not in self._boxes:
            self._boxes[material] = self.mesh(material=material, TEXCOORD_0=BOX[:, :2] + BOX[:, 2:])
        return self.node(name, at, scale=size, mesh=self._boxes[material], **more)

    def camera(self, name, at, yfov=0.8, **more):
        camera = self.add("cameras", type="perspective", perspective={"yfov": yfov, "znear": 0.1})
        return self.node(name, at, camera=camera, **more)

    def light(self, name, at, type="point", rotation=(0, 0, 0, 1), **light):
        lights = self.json.setdefault("extensions", {}).setdefault("KHR_lights_punctual", {"lights": []})["lights"]
        lights.append({"type": type, **light})
        self.json["extensionsUsed"] = sorted({*self.json.get("extensionsUsed", []), "KHR_lights_punctual"})
        return self.node(name, at, rotation=rotation, extensions={"KHR_lights_punctual": {"light": len(lights) - 1}})

    def animate(self, node, path, times, values, interpolation="LINEAR"):
        sampler = {"input": self.accessor(times), "output": self.accessor(values), "interpolation": interpolation}
        channel = {"sampler": 0, "target": {"node": node, "path": path}}
        return self.add("animations", samplers=[sampler], channels=[channel])

    def roots(self):
        children = {child for node in self.json.get("nodes", []) for child in node.get("children", [])}
        return [index for index in range(len(self.json.get("nodes", []))) if index not in children]

    def transformed(self, **transform):
        """Puts all that there is so far under one node, and returns the writer."""
        self.node("Root", children=self.roots(), **transform)
        return self

    def write(self, path, buffer_name=None):
        """A .gltf file embeds its buffer, unless that has a name. Returns the path."""
        path, data = Path(path), bytes(self.data + bytes(-len(self.data) % 4))
        buffer = {"byteLength": len(data)}
        if buffer_name:
            (path.parent / buffer_name).write_bytes(data)
            buffer["uri"] = quote(buffer_name)
        elif path.suffix == ".gltf":
            buffer["uri"] = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
        document = {"scene": 0, "scenes": [{"nodes": self.roots()}], "buffers": [buffer], **self.json}
        text = json.dumps(document, default=lambda value: value.tolist()).encode()
        if path.suffix != ".gltf":
            text += b" " * (-len(text) % 4)
            chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN") + data
            text = struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
        path.write_bytes(text)
        return path


def yard_level(floor_m=24, pillars=True):
    """A walled yard, 24 m square, with a gate 4 m wide towards +Z, eight pillars, and the marker `start`."""
    level = GltfWriter()
    level.box("Floor", (0, -0.5, 0), (floor_m, 0.5, floor_m))
    level.box("Wall0", (0, 0, -12), (24, 4, 0.5))
    for index, side in enumerate((-1, 1)):
        level.box(f"Wall{1 + index}", (12 * side, 0, 0), (0.5, 4, 24))
        level.box(f"Wall{3 + index}", (7 * side, 0, 12), (10, 4, 0.5))
    for index, at in enumerate(PILLARS if pillars else []):
        level.box(f"Pillar{index}", at, (1, 3, 1))
    level.node("start")
    return level


def two_rooms(end_z=-10):
    """From `start`, towards -Z: a doorway at 3 m, stairs a metre high from 5 to 7 m, `Landing`, and a wall."""
    level = GltfWriter()
    level.box("Floor", (0, -0.5, -6), (6, 0.5, 16))
    for side in (-1, 1):
        level.box("Wall_Side", (2.5 * side, 0, -6), (0.5, 5, 16))
        level.box("Wall_Jamb", (1.6 * side, 0, -3), (1.8, 2.4, 0.3))
    level.box("Wall_Lintel", (0, 2.4, -3), (5, 1, 0.3))
    for step in range(5):
        level.box("Stairs", (0, 0, -5.2 - 0.4 * step), (5, 0.2 * (step + 1), 0.4))
    level.box("Floor_Upper", (0, 0, -10.5), (5, 1, 7))
    level.box("Wall_End.001", (0, 0, end_z), (5, 5, 0.5), level.material("Red brick"))
    level.node("start", rotation=(0, 1, 0, 0))
    level.node("Landing", (-1.2, 1, -7.3), rotation=(0, 1, 0, 0))
    return level
