from dataclasses import replace

from helpers import difference, noise_frame, paint, quick_negative, serving
from paintover import Client
from paintover.serving.server import Server
from paintover.wire.addresses import ANY_LOCAL_PORT
from polling import Player
from yard import Muralist, mural, shoot

WISHES = [{}, {"time": "day"}, {"time": "dusk"}, {"Time": "Dusk"}, {"time": "dusk", "mood": "grim"}, {}]
FRAMES = [noise_frame(i, instructions=wishes, player_input={"attack": i}) for i, wishes in enumerate(WISHES)]


def test_exact_paint_starts_afresh_at_each_change_served_or_offline():
    served, offline = (quick_negative(chunk_frames=4, whole_chunks=True) for _ in range(2))
    with serving(served) as address, Client(address) as client:
        assert [reply.status for reply in client.stream(FRAMES)] == ["painted"] * 6
    paint(offline, FRAMES)
    for renderer in (served, offline):
        assert [sorted({f.index for f in chunk}) for chunk in renderer.chunks] == [[0, 1], [2, 3], [4], [5]]
        assert renderer.contexts == [[]] * 4
        for frame in (frame for chunk in renderer.chunks for frame in chunk):
            assert (frame.instructions, frame.player_input) == (WISHES[frame.index], {"attack": frame.index})


def test_an_override_takes_one_keys_place_is_told_once_and_can_be_released(caplog):
    server, frame = Server(Muralist(), ANY_LOCAL_PORT), shoot(instructions={"Time": "dawn", "weather": "fog"})
    with server.running() as address, Client(address, "live") as client:
        player = Player(client)
        own = player.settle(frame).color
        (session,) = server.sessions()
        session.overrides.values = {"time": "night"}
        night = mural(replace(frame, instructions={"time": "night"}))
        player.until(frame, lambda reply: difference(reply.color, night) < 1)
        assert session.replies.latest.frame.instructions == {"weather": "fog", "time": "night"}
        assert caplog.text.count("set this session's time to night") == 1
        session.overrides.values = {}
        assert difference(player.ask(frame).color, own) == 0
