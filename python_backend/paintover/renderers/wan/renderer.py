"""Which of Wan's renderers a set of parts makes."""

from paintover.renderers.pretrained.renderer import RANDOM, Pretrained
from paintover.renderers.wan.offline import OfflineWan
from paintover.renderers.wan.parts import WanParts
from paintover.renderers.wan.streaming import StreamingWan


def build(parts: WanParts, *, borrowed: bool = False) -> Pretrained:
    if parts.choice.name == "wan-stream":
        return StreamingWan(parts, borrowed=borrowed, checks_codec=parts.weights_hash != RANDOM)
    return OfflineWan(parts, borrowed=borrowed)
