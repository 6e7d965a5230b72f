"""Launches and steps a Unity build. ml_agents.py runs this with another Python, and sends its settings on stdin.

It exits with 0 when the recording has finished, with 3 if it broke off, and otherwise has not begun one.
"""

# mypy: disable-error-code="import-not-found, misc"

import json
import os
import runpy
import signal
import sys
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

try:
    import grpc  # type: ignore[import-untyped, unused-ignore]
    import numpy as np
    from mlagents_envs import rpc_communicator as rpc
    from mlagents_envs.environment import UnityEnvironment
    from mlagents_envs.exception import UnityException
    from mlagents_envs.side_channel.raw_bytes_channel import RawBytesChannel
except (ImportError, TypeError) as missing:
    sys.exit(f"{sys.executable} cannot use mlagents-envs ({missing}). Install mlagents-envs 1.1 in a Python 3.10.12.")

CHANNEL = uuid.UUID("6f1c7a52-93d4-4b0e-a7c8-51e2b9d0f3a6")
LEFT_MIDWAY, STEPS_TO_ACCEPT = 3, 10
Policy = Callable[[str, Any, Any], Any]


class LoopbackCommunicator(rpc.RpcCommunicator):
    """The library's own listens on every interface, and takes anyone's messages."""

    def create_server(self) -> None:
        self.server = grpc.server(ThreadPoolExecutor(max_workers=4), options=[("grpc.so_reuseport", 0)])
        self.unity_to_external = rpc.UnityToExternalServicerImplementation()
        rpc.add_UnityToExternalProtoServicer_to_server(self.unity_to_external, self.server)
        self.port = self.server.add_insecure_port("127.0.0.1:0")
        self.server.start()
        self.is_open = True


def launch(build: Path, seed: int, timeout_s: int, channel: Any) -> Any:
    communicator = LoopbackCommunicator(timeout_wait=timeout_s)

    class Environment(UnityEnvironment):
        @staticmethod
        def _get_communicator(*_: object) -> Any:
            return communicator

    # The library reads a path as a pattern, so brackets or ".app" in a folder's name would hide the build.
    before = Path.cwd()
    os.chdir(build.parent)
    try:
        return Environment(
            os.path.join(os.curdir, build.name), base_port=communicator.port, seed=seed, timeout_wait=timeout_s,  # noqa: PTH118
            side_channels=[channel], additional_args=["-paintover-agent", "1"],
        )  # fmt: skip
    finally:
        os.chdir(before)


def load_policy(path: str | None) -> Policy:
    if path is None:
        return lambda _behavior, steps, spec: spec.action_spec.random_action(len(steps))
    sys.path[0] = str(Path(path).parent)
    act: Policy | None = runpy.run_path(path).get("act")
    if act is None:
        sys.exit(f"{path} has no function act(behavior, steps, spec). Add one that returns an ActionTuple.")
    return act


class UnityBuild:
    def __init__(self, settings: dict[str, Any]) -> None:
        self._settings, self._channel = settings, RawBytesChannel(CHANNEL)
        self.accepted = False

    def play(self) -> str | None:
        """The fault that ended the recording, if any."""
        handshake = self._settings["handshake"]
        seed = handshake["seed"] % 2**31
        np.random.seed(seed)
        act = load_policy(self._settings["policy"])
        self._channel.send_raw_data(bytearray(json.dumps(handshake).encode()))
        environment = launch(Path(self._settings["build"]), seed, self._settings["timeout_s"], self._channel)
        try:
            environment.reset()
            return self._step(environment, act)
        finally:
            environment.close()

    def _step(self, environment: Any, act: Policy) -> str | None:
        steps_taken = 0
        while self.accepted or steps_taken < STEPS_TO_ACCEPT:
            for said in map(json.loads, self._channel.get_and_clear_received_messages()):
                self.accepted = True
                if said["type"] == "finish":
                    return str(said["fault"]) if "fault" in said else None
            for behavior, spec in environment.behavior_specs.items():
                steps, _ = environment.get_steps(behavior)
                if len(steps):
                    environment.set_actions(behavior, act(behavior, steps, spec))
            environment.step()
            steps_taken += 1
        return "The build does not answer on Paintover's side channel. Add the Paintover package, and build it again."


def main() -> None:
    # As an exit, so that the build is closed too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    game = UnityBuild(json.load(sys.stdin))
    try:
        fault = game.play()
    except UnityException as error:
        fault = f"ML-Agents failed: {str(error).rstrip('.')}. See the build's Player.log."
    except KeyboardInterrupt:
        fault = "The agent was stopped."
    except Exception:
        # The policy is the user's code, and its traceback is what they need.
        sys.excepthook(*sys.exc_info())
        fault = "The policy failed. Correct it, and run again."
    if fault:
        print(fault, file=sys.stderr)
        sys.exit(LEFT_MIDWAY if game.accepted else 1)


if __name__ == "__main__":
    main()
