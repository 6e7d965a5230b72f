"""The programs that the Unity tests need. Run as a script, it installs those that are missing into .venv/tools."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[2] / ".venv" / "tools"
ML_AGENTS = "mlagents-envs==1.1.0"


def find_dotnet():
    """The `dotnet` of an installation that has the version 8 SDK."""
    candidates = (Path(path).resolve() for path in (TOOLS / "dotnet/lib/dotnet/dotnet", shutil.which("dotnet")) if path)
    return next((path for path in candidates if any(path.parent.glob("sdk/8.*"))), None)


def find_glslang():
    return shutil.which(TOOLS / "dotnet/bin/glslangValidator") or shutil.which("glslangValidator")


def find_ml_agents():
    """A Python that has mlagents-envs, which cannot share an environment with Paintover."""
    installed = (TOOLS / "mlagents/lib/python3.10/site-packages/mlagents_envs-1.1.0.dist-info").is_dir()
    return TOOLS / "mlagents/bin/python" if installed else None


def needed(find):
    import pytest

    if (found := find()) is None:
        text = f"{find.__name__} found nothing. Install micromamba, and run `python run.py test`."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(text)
    return found


def install():
    missing = []
    if not (find_dotnet() and find_glslang()):
        missing.append(("dotnet", "dotnet-sdk=8", "glslang=16"))
    if not find_ml_agents():
        missing.append(("mlagents", "python=3.10.12", "pip"))
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if missing and (conda is None or os.name == "nt"):
        print("Some Unity tests will be skipped. On Linux or macOS, install micromamba to have their tools set up.")
        return
    for name, *packages in missing:
        print(f"Installing {' and '.join(packages)} for the Unity tests.", flush=True)
        shutil.rmtree(TOOLS / name, ignore_errors=True)
        options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix", TOOLS / name]
        subprocess.run([conda, "create", *options, *packages], check=True)
        if name == "mlagents":
            subprocess.run([TOOLS / name / "bin/python", "-m", "pip", "install", "--quiet", ML_AGENTS], check=True)


if __name__ == "__main__":
    try:
        install()
    except subprocess.CalledProcessError as error:
        sys.exit(f"`{' '.join(map(str, error.cmd))}` failed.")
