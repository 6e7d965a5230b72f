"""Stands in for a Unity build with one agent: it speaks ML-Agents' gRPC, and leaves the game to the host program.

Its settings are in the file named by its first argument, where it also notes what it was told.
"""

import json
import struct
import subprocess
import sys
import uuid
from pathlib import Path

import grpc
from mlagents_envs.communicator_objects.unity_message_pb2 import UnityMessageProto
from mlagents_envs.communicator_objects.unity_to_external_pb2_grpc import UnityToExternalProtoStub

notebook = Path(sys.argv[1])
notes = json.loads(notebook.read_text())
port = sys.argv[sys.argv.index("--mlagents-port") + 1]
channel = uuid.UUID(notes["channel"]).bytes_le
driver = UnityToExternalProtoStub(grpc.insecure_channel(f"localhost:{port}", [("grpc.enable_http_proxy", 0)]))


def message():
    blank = UnityMessageProto()
    blank.header.status = 200
    return blank


def observation(said):
    step = message()
    brain = step.unity_output.rl_initialization_output.brain_parameters.add(brain_name="walker")
    brain.action_spec.num_continuous_actions = 1
    agent = step.unity_output.rl_output.agentInfos["walker"].value.add(id=1)
    agent.observations.add(shape=[1], dimension_properties=[1]).float_data.data.append(0.25)
    step.unity_output.rl_output.side_channel = channel + struct.pack("<i", len(said)) + said if said else b""
    return step


def side_messages(data):
    while data:
        (length,) = struct.unpack("<i", data[16:20])
        yield data[:16], data[20 : 20 + length]
        data = data[20 + length :]


def listeners():
    """The local addresses on which anything listens at the driver's port."""
    tables = (path for path in (Path("/proc/net/tcp"), Path("/proc/net/tcp6")) if path.exists())
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    return [row[1].split(":")[0] for row in rows if row[1].endswith(f":{int(port):04X}") and row[3] == "0A"]


greeting = message()
greeting.unity_output.rl_initialization_output.communication_version = "1.5.0"
greeting.unity_output.rl_initialization_output.capabilities.baseRLCapabilities = True
notes["seed"] = driver.Exchange(greeting).unity_input.rl_initialization_input.seed
order = driver.Exchange(message())
handshake = dict(side_messages(order.unity_input.rl_input.side_channel))[channel]
notebook.write_text(
    json.dumps(notes | {"handshake": json.loads(handshake), "listeners": listeners(), "argv": sys.argv})
)

with subprocess.Popen([*notes["host"], "agent"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as game:

    def tell(line):
        if not notes["has_package"]:
            return b""
        print(line, file=game.stdin, flush=True)
        return bytes.fromhex(game.stdout.readline())

    try:
        said = tell(handshake.hex())
        while (order := driver.Exchange(observation(said))).header.status == 200:
            said = tell(order.unity_input.rl_input.agent_actions["walker"].value[0].continuous_actions[0])
    except grpc.RpcError:
        pass  # The driver has closed.
