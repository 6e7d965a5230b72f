"""A backend with its page, in the test's own process."""

from contextlib import contextmanager
from dataclasses import replace

from helpers import Negative, NegativeSession, noise_frame
from paintover import Client, PaintoverError
from paintover.serving.page.hosting import hosting
from paintover.serving.page.studio import Studio
from paintover.serving.server import Server
from paintover.serving.snapshots.store import Provenance, SnapshotStore, StyleValues
from paintover.styles.editing import StyleFolder
from paintover.styles.style import Library
from paintover.wire.addresses import ANY_LOCAL_PORT, Endpoint, listen


@contextmanager
def paged(renderer, folder, *, play=False, token=None, port=0, names=()):
    styles = StyleFolder(folder / "styles")
    server = Server(renderer, ANY_LOCAL_PORT, library=styles, token=token)
    studio = Studio(server, styles, SnapshotStore(folder / "snapshots"), token, play=play)
    with server.running(), hosting(studio, listen(Endpoint("127.0.0.1", port), "--page"), token, names) as url:
        yield studio, url


class Picky(Negative):
    """A cheap renderer that the page takes for nano. Like nano, it refuses over 8 steps; and a LoRA marked unfit."""

    def __init__(self):
        super().__init__(chunk_frames=1, size_multiple=1, max_pixels=1 << 20, whole_chunks=False)
        self.spec = replace(self.spec, name="nano")

    def open_session(self, seed):
        return _PickySession(self)


class _PickySession(NegativeSession):
    def set_style(self, style):
        if (style.steps or 1) > 8:
            raise PaintoverError(f"{style.name} asks for {style.steps} steps. nano takes 1 to 8.", code="style")
        if "unfit" in style.loras:
            raise PaintoverError(f"The LoRA of {style.name} does not fit.", code="style")


@contextmanager
def connected(studio, mode="live", *, frames=1, **options):
    """A client that has had its frames answered. `client.session` is the backend's side of it."""
    with Client(studio.server.address, mode, **options) as client:
        client.session = studio.server.sessions()[-1]
        for index in range(frames):
            client.send(noise_frame(index))
            client.receive(60)
        yield client


def write_style(studio, name, text):
    studio.styles.folder.mkdir(exist_ok=True)
    (file := studio.styles.folder / f"{name}.toml").write_text(text)
    return file


def add_snapshot(album):
    origin = Provenance(client="", renderer="nano", base_sha256="", seed=0, style=StyleValues.of(Library().get(None)))
    return album.add(noise_frame(), noise_frame(1).color, origin).folder
