import numpy as np
from page_helpers import connected, write_style
from paintover.core.picture_encoding import write_png
from polling import until


def test_a_live_session_follows_its_styles_look_and_textures(page_state):
    def after(change):
        revision = client.session.applied.revision
        change()
        until(lambda: client.session.applied.revision > revision)
        return client.session.applied.style

    def draw(name, grey):
        write_png(page_state.styles.folder / name, np.full((8, 8, 3), grey, np.uint8))

    draw("brick.png", 0), draw("tiles/color.png", 0)
    file = write_style(page_state, "mine", text := 'materials = { wall = "brick.png", road = "tiles" }\n')
    with connected(page_state, style="mine") as client:
        after(lambda: draw("brick.png", 200))
        after(lambda: draw("tiles/roughness.png", 200))
        # A default that is spelt out overrides what the style inherits.
        assert after(lambda: file.write_text(text + "light.bloom = 0.5")).full_look().light.bloom == 0.5
