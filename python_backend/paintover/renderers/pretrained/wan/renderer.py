"""Which of Wan's renderers a set of parts makes."""

from paintover.renderers.pretrained.renderer import RANDOM, PretrainedRenderer
from paintover.renderers.pretrained.wan.offline import OfflineWan
from paintover.renderers.pretrained.wan.parts import WanParts
from paintover.renderers.pretrained.wan.streaming import StreamingWan


def build(parts: WanParts, *, borrowed: bool = False) -> PretrainedRenderer:
    if parts.choice.name == "wan-stream":
        return StreamingWan(parts, borrowed=borrowed, checks_codec=parts.weights_hash != RANDOM)
    return OfflineWan(parts, borrowed=borrowed)
