"""Decodes buffer views of EXT_meshopt_compression and KHR_meshopt_compression.

No binding of meshoptimizer has wheels for all the systems and Pythons that Paintover runs on. Kernels do not check
their indices, so each gets its source with `_SLACK` zeros after it, and looks where it is before every step.
"""

import numpy as np

from paintover.core.frame import Array
from paintover.core.kernels import inline, kernel

_SLACK = 512
_GROUP = 16
_FIFO = 16
_ALL_ZERO, _VERBATIM = 2, 3


@inline
def _unpack_group(source: Array, at: int, bits: int, deltas: Array, first: int) -> int:
    """A value with all its bits set stands for a whole byte, and those follow the group."""
    extra, full = at + 2 * bits, (1 << bits) - 1
    for index in range(_GROUP):
        offset = index * bits
        value = (source[at + offset // 8] >> (offset % 8 if bits == 1 else 8 - bits - offset % 8)) & full
        if value == full and bits < 8:
            value = source[extra]
            extra += 1
        deltas[first + index] = value
    return extra


@kernel
def _unpack_deltas(source: Array, end: int, version: int, count: int, deltas: Array) -> int:
    """`deltas` has a row for each byte of an element. Returns where the data ended."""
    stride = len(deltas)
    at, block = 1, min(8192 // stride // _GROUP * _GROUP, 256)
    for first in range(0, count, block):
        size = min(block, count - first)
        groups, controls = (size + _GROUP - 1) // _GROUP, at
        at += version * stride // 4
        for byte in range(stride):
            if at > end:
                return -1
            control = (source[controls + byte // 4] >> (byte % 4 * 2)) & 3 if version else 0
            if control == _VERBATIM:
                for index in range(size):
                    deltas[byte, first + index] = source[at + index]
                at += size
            elif control != _ALL_ZERO:
                header = at
                at += (groups + 3) // 4
                for group in range(groups):
                    mode = (source[header + group // 4] >> (group % 4 * 2)) & 3
                    if mode + control:
                        bits = 1 << (mode + control - version)
                        at = _unpack_group(source, at, bits, deltas[byte], first + group * _GROUP)
    return at


@inline
def _varint(source: Array, at: int) -> tuple[int, int]:
    value = 0
    for index in range(5):
        value |= (source[at + index] & 127) << (7 * index)
        if source[at + index] < 128:
            break
    return value, at + index + 1


@inline
def _signed(value: int) -> int:
    return (value >> 1) ^ -(value & 1)


@kernel
def _unpack_sequence(source: Array, end: int, indices: Array) -> int:
    at, last = 1, np.zeros(2, np.int64)
    for index in range(len(indices)):
        if at > end:
            return -1
        value, at = _varint(source, at)
        last[value & 1] += _signed(value >> 1)
        indices[index] = last[value & 1]
    return at


@kernel
def _unpack_triangles(source: Array, end: int, version: int, indices: Array) -> int:
    """A triangle has a recent edge or none. Its other corners are new, recent, or a step from the last free one."""
    edges, vertices = np.zeros((_FIFO, 2), np.int64), np.zeros(_FIFO, np.int64)
    edge_count = vertex_count = unused = last = 0
    at = 1 + len(indices) // 3
    for first in range(0, len(indices), 3):
        if at > end:
            return -1
        code = source[1 + first // 3] & 255
        has_edge, before = code < 0xF0, vertex_count
        if has_edge:
            edge = (edge_count - 1 - (code >> 4)) % _FIFO
            indices[first], indices[first + 1] = edges[edge, 0], edges[edge, 1]
            kinds = code & 15
        elif code < 0xFE:
            kinds = source[end + (code & 15)] & 255
        else:
            kinds = source[at] | (0xF00 if code == 0xFF else 0)
            unused = unused if source[at] else 0
            at += 1
        for corner in range(2 if has_edge else 0, 3):
            kind = (kinds >> (8 - 4 * corner)) & 15
            if kind == 0:
                vertex = unused
                unused += 1
            elif kind == 15:
                step, at = _varint(source, at)
                vertex = last = last + _signed(step)
            elif has_edge and version and kind >= 13:
                vertex = last = last + (1 if kind == 14 else -1)
            else:
                indices[first + corner] = vertices[(before - kind - (1 if has_edge else 0)) % _FIFO]
                continue
            indices[first + corner] = vertex
        for corner in range(2 if has_edge else 0, 3):
            kind = (kinds >> (8 - 4 * corner)) & 15
            if kind == 0 or kind >= (13 if has_edge and version else 15):
                vertices[vertex_count % _FIFO] = indices[first + corner]
                vertex_count += 1
        for corner in range(1 if has_edge else 0, 3):
            edges[edge_count % _FIFO, 0] = indices[first + (corner + 1) % 3]
            edges[edge_count % _FIFO, 1] = indices[first + corner]
            edge_count += 1
    return at


def _attributes(source: Array, length: int, version: int, count: int, stride: int) -> Array | None:
    tail = stride + version * stride // 4
    end, deltas = length - max(tail, 24 if version else 32), np.zeros((stride, count + _GROUP), np.uint8)
    if end < 1 or _unpack_deltas(source, end, version, count, deltas) != end:
        return None
    start, elements = source[length - tail :][:stride], np.empty((count, stride), np.uint8)
    for byte in range(0, stride, 4):
        channel = int(source[length - tail + stride + byte // 4]) if version else 0
        dtype = np.dtype(f"<u{1 << (channel & 3)}")
        steps, first = deltas[byte : byte + 4, :count].T.copy().view(dtype), start[byte : byte + 4].copy().view(dtype)
        if dtype.itemsize == 4:
            values = first ^ np.bitwise_xor.accumulate(steps >> (channel >> 4) | steps << (-(channel >> 4) % 32))
        else:
            values = first + np.cumsum((steps >> 1) ^ -(steps & 1), axis=0, dtype=dtype)
        elements[:, byte : byte + 4] = values.view(np.uint8)
    return elements


def _unfiltered(elements: Array, name: str) -> Array:
    if name == "NONE":
        return elements
    if name == "EXPONENTIAL":
        packed = elements.view("<i4")
        return np.asarray(np.ldexp((packed << 8 >> 8).astype(np.float32), packed >> 24))
    if (size := elements.shape[1] // 4) not in (1, 2):
        raise ValueError(f"the meshopt filter {name!r:.40} has elements of {4 * size} bytes")
    signed, unsigned = elements.view(f"<i{size}"), elements.view(f"<u{size}")
    a, b, c, _ = signed.T.astype(np.float32)
    if name == "OCTAHEDRAL":
        z = c - np.abs(a) - np.abs(b)
        normals = np.stack([a - np.copysign(np.minimum(z, 0), a), b - np.copysign(np.minimum(z, 0), b), z], axis=1)
        signed[:, :3] = np.rint(normals / np.linalg.norm(normals, axis=1, keepdims=True) * np.iinfo(signed.dtype).max)
    elif name == "QUATERNION":
        others = np.stack([a, b, c], axis=1) * np.sqrt(0.5) / (signed[:, 3:] | 3)
        largest = np.sqrt(np.maximum(1 - np.square(others).sum(axis=1, keepdims=True), 0))
        places = ((signed[:, 3:] & 3) + np.arange(4)) % 4
        np.put_along_axis(signed, places, np.rint(np.hstack([largest, others]) * 32767), axis=1)
    elif name == "COLOR":
        luma, full = unsigned[:, 0], (1 << np.frexp(unsigned[:, 3].astype(np.float32))[1]) - 1
        alpha = unsigned[:, 3] & (full >> 1)
        colors = np.stack([luma + b - c, luma + c, luma - b - c, alpha << 1 | alpha & 1], axis=1) / full[:, None]
        unsigned[:] = np.rint(np.clip(colors, 0, 1) * np.iinfo(unsigned.dtype).max)
    else:
        raise ValueError(f"it has the unknown meshopt filter {name!r:.40}")
    return elements


def decode(data: bytes | memoryview, mode: str, count: int, stride: int, filter_name: str = "NONE") -> bytes:
    """Raises ValueError if it is damaged."""
    source = np.zeros(len(data) + _SLACK, np.uint8)
    source[: len(data)] = np.frombuffer(data, np.uint8)
    kind, version = divmod(int(source[0]), 16)
    if (mode, kind) == ("ATTRIBUTES", 0xA) and version < 2 and stride in range(4, 257, 4):
        if (elements := _attributes(source, len(data), version, count, stride)) is not None:
            return _unfiltered(elements, filter_name).tobytes()
    elif version < 2 and stride in (2, 4) and count <= 3 * len(data):
        indices = np.empty(count, np.uint32)
        if (mode, kind) == ("TRIANGLES", 0xE) and count % 3 == 0:
            is_whole = 0 < _unpack_triangles(source, len(data) - 16, version, indices) == len(data) - 16
        else:
            is_sequence = (mode, kind) == ("INDICES", 0xD)
            is_whole = is_sequence and 0 < _unpack_sequence(source, len(data) - 4, indices) == len(data) - 4
        if is_whole:
            return indices.astype(f"<u{stride}").tobytes()
    raise ValueError("its meshopt data is damaged")
