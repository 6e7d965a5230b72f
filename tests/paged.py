"""A backend with its page, in the test's own process."""

from contextlib import contextmanager

from paintover.page.hosting import hosting
from paintover.page.studio import Studio
from paintover.reviewing.snapshots import Album
from paintover.reviewing.style_edits import StyleFolder
from paintover.serving.addresses import Endpoint, listen
from paintover.serving.server import ANY_LOCAL_PORT, Server


@contextmanager
def paged(renderer, folder, *, play=False, token=None, port=0, names=()):
    styles = StyleFolder(folder / "styles")
    server = Server(renderer, ANY_LOCAL_PORT, library=styles, token=token)
    studio = Studio(server, styles, Album(folder / "snapshots"), token, play=play)
    with server.running(), hosting(studio, listen(Endpoint("127.0.0.1", port), "--page"), token, names) as url:
        yield studio, url
