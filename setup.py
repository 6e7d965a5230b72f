"""Puts the engine plugins, which live at the top of the repository, inside a wheel. pyproject.toml has the rest."""

import runpy
import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).parent


class BuildWithPlugins(build_py):
    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        sources = runpy.run_path(str(ROOT / "python_backend/paintover/cli/installer/sources.py"))
        for folder in sources["FOLDERS"].values():
            bundled = Path(self.build_lib, "paintover", "cli", "installer", folder)
            # An earlier build's folder may hold files that have since been removed.
            shutil.rmtree(bundled, ignore_errors=True)
            for name in sources["plugin_files"](ROOT / folder):
                (bundled / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(ROOT / folder / name, bundled / name)


setup(cmdclass={"build_py": BuildWithPlugins})
