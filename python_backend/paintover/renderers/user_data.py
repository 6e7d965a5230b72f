"""What a user keeps between runs: accepted licences, and TensorRT engines."""

import datetime
import json
import os
from pathlib import Path

from paintover.core.errors import PaintoverError
from paintover.core.files import replacing
from paintover.renderers.pretrained.catalog import ModelInfo

VERSION = 1
SETTING = "PAINTOVER_ACCEPT_LICENCE"


def home() -> Path:
    return Path(os.environ.get("PAINTOVER_HOME") or Path.home() / ".paintover")


def _record(model: ModelInfo) -> Path:
    return home() / "licences" / f"{model.name}.json"


def may_run(model: ModelInfo) -> bool:
    return not model.needs_consent or os.environ.get(SETTING) == model.name or _record(model).is_file()


def require_consent(model: ModelInfo) -> None:
    if not may_run(model):
        raise PaintoverError(
            f"{model.name} runs only once you accept the {model.licence}, which is reported to exclude use in the US, "
            "the EU, the UK and South Korea, and training other models on its output. "
            f"Read it at https://huggingface.co/{model.sources['base']}, "
            f"and if you may and do accept it, run: paintover fetch {model.name} --accept-licence"
        )


def accept_licence(model: ModelInfo) -> None:
    with replacing(_record(model)) as partial:
        partial.write_text(json.dumps({"version": VERSION, "licence": model.licence, "on": str(datetime.date.today())}))
