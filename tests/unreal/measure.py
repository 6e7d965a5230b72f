"""Figures that are too slow or too noisy for the tests: `python tests/unreal/measure.py hand-over | fuzz ROUNDS`."""

import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from helpers import quick_negative, serving
from unreal_driving import fuzz_seeds
from unreal_host import PLUGIN, build_host

BUILDS = PLUGIN.parent / ".pytest_cache" / "d" / "unreal-host"


def main(words: list[str]) -> int:
    if words == ["hand-over"]:
        host = build_host(BUILDS, ("-O2",))
        with serving(quick_negative(chunk_frames=1)) as address:
            return subprocess.call([host, "bench", address])
    if len(words) == 2 and words[0] == "fuzz":
        with tempfile.TemporaryDirectory() as folder:
            return subprocess.call([build_host(BUILDS), *words, *fuzz_seeds(Path(folder))])
    print(__doc__)
    return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
