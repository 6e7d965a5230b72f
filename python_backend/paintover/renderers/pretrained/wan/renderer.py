"""Builds the offline or the streaming renderer for a set of Wan models."""

from paintover.renderers.pretrained.renderer import RANDOM, PretrainedRenderer
from paintover.renderers.pretrained.wan.models import WanModels
from paintover.renderers.pretrained.wan.offline import OfflineWan
from paintover.renderers.pretrained.wan.streaming import StreamingWan


def build(models: WanModels, *, borrowed: bool = False) -> PretrainedRenderer:
    if models.choice.name == "wan-stream":
        return StreamingWan(models, borrowed=borrowed, checks_codec=models.weights_hash != RANDOM)
    return OfflineWan(models, borrowed=borrowed)
