"""What can be said of the engine glue without an engine."""

import json
import re
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

import pytest
from paintover.core.frame import PROXY_COLORS, Class
from paintover.core.instructions import CHOICES
from unreal_host import HERE, PLUGIN, PRIVATE, compile_together

SOURCE = PLUGIN / "Source"
SAMPLE = PLUGIN.parent / "sample_projects" / "unreal"
GLUE = sorted(f for f in SOURCE.rglob("*") if f.suffix in (".h", ".cpp") and f.parent.name != "PaintoverCore")
SCRIPTS = sorted([*(PLUGIN / "Content" / "Python").glob("*.py"), *(SAMPLE / "Content" / "Python").glob("*.py")])


def includes(file):
    return re.findall(r'^#include "(.+)"', file.read_text(), re.M)


def declared_headers():
    """For each engine header that we declare: its module, and its text."""
    headers = {}
    for file in (HERE / "declarations").iterdir():
        for section in file.read_text().split("\n//= ")[1:]:
            title, _, body = section.partition("\n")
            module, name, *others = title.split()
            headers[name] = module, "".join(f'#include "{other}"\n' for other in ("CoreMinimal.h", *others)) + body
    return headers


def syntax_check(folder, sources):
    generated = {f"{file.stem}.generated.h": ("", "") for file in GLUE}
    for name, (_, text) in (declared_headers() | generated).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"#pragma once\n// {name}\n{text}\n")
    paths = [f"-I{folder}", f"-I{SOURCE}/Paintover/Public"]
    warnings = ["-Wall", "-Wextra", "-Wshadow", "-Wundef", "-Werror", "-Wno-subobject-linkage"]
    return compile_together(sources, "-std=c++17", "-fconcepts", "-frtti", "-fsyntax-only", *warnings, *paths)


def test_the_glue_passes_a_syntax_check(tmp_path):
    checked = syntax_check(tmp_path, [file for file in GLUE if file.suffix == ".cpp"])
    assert checked.returncode == 0, checked.stderr


def test_the_core_includes_nothing_of_the_engine():
    names = {name for file in (PRIVATE / "PaintoverCore").iterdir() for name in includes(file)}
    assert {name.split("/")[0] for name in names} == {"PaintoverCore"}


def test_each_module_depends_on_what_it_includes():
    headers, modules = declared_headers(), json.loads((PLUGIN / "Paintover.uplugin").read_text())["Modules"]
    assert {module["Name"] for module in modules} == {folder.name for folder in SOURCE.iterdir()}
    for name in (module["Name"] for module in modules):
        rules, files = (SOURCE / name / f"{name}.Build.cs").read_text(), [f for f in GLUE if SOURCE / name in f.parents]
        assert f"public class {name} : ModuleRules" in rules
        assert sum(len(re.findall(rf"IMPLEMENT_MODULE\(\w+, {name}\)", file.read_text())) for file in files) == 1
        for file in files:
            allowed = rules.partition("PrivateDependency")[0] if "Public" in file.relative_to(SOURCE).parts else rules
            needed = {headers[header][0] for header in includes(file) if header in headers}
            assert needed <= set(re.findall(r'"(\w+)"', allowed)), file.name


def test_the_header_tools_rules_are_kept():
    for file in GLUE:
        text = file.read_text()
        types = len(re.findall(r"^U(?:CLASS|STRUCT)\(", text, re.M))
        assert text.count("GENERATED_BODY()") == types, file.name
        if types or "UENUM(" in text:
            assert includes(file)[-1] == f"{file.stem}.generated.h"
        for specifiers in re.findall(r"U(?:PROPERTY|FUNCTION)\((.*)\)", text):
            assert "Category" in specifiers, file.name
        if file.suffix == ".cpp" and any(other.name == f"{file.stem}.h" for other in GLUE):
            assert Path(includes(file)[0]).stem == file.stem


def test_the_enums_count_as_the_cores_do():
    text = "".join(file.read_text() for file in GLUE)

    def members(name):
        return re.findall(r"\w+", re.search(rf"enum class {name} : uint8\s*{{(.*?)}}", text, re.S)[1].lower())

    assert members("EPaintoverClass") == [label.name.lower() for label in Class]
    assert members("EPaintoverColor") == ["automatic", *(name.replace("-", "") for name in PROXY_COLORS)]
    assert {"time": tuple(members("EPaintoverTime")), "weather": tuple(members("EPaintoverWeather"))} == CHOICES
    menus = re.findall(r"TArray<FText> \w+ = {(.*?)};", text, re.S)
    assert [tuple(re.findall(r'"(\w+)"\)', menu.lower())) for menu in menus] == list(CHOICES.values())
    assert members("EPaintoverPass") == [field.replace("_", "") for field in re.findall(r'{"(\w+)", "\w+", SCS_', text)]


def test_the_materials_and_parameters_that_the_glue_names_are_made():
    glue, script = "".join(f.read_text() for f in GLUE), (PLUGIN / "Content/Python/paintover_materials.py").read_text()
    names = re.findall(r'(?:Load|ParameterValue\(FName)\(TEXT\("(\w+)"', glue)
    assert len(names) == 7
    assert [name for name in names if f'"{name}"' not in script] == []


@pytest.fixture(scope="module")
def stub_classes():
    text = Path(distribution("unreal-stub").locate_file("unreal/unreal.py")).read_text("utf-8-sig")
    return {piece[: piece.find("(")].partition(":")[0]: piece for piece in text.split("\nclass ")[1:]} | {"": text}


def named_by_the_scripts(stub_classes):
    names = {name for file in SCRIPTS for name in re.findall(r"unreal\.([A-Z]\w+)", file.read_text())}
    return names | {"AssetTools", "SceneComponent", "SkyLightComponent", "StaticMeshComponent"}


def test_the_editor_scripts_set_only_properties_that_exist(stub_classes):
    known = {p for name in named_by_the_scripts(stub_classes) for p in re.findall(r"- ``(\w+)``", stub_classes[name])}
    used = {name for file in SCRIPTS for name in re.findall(r'set_editor_property\("(\w+)"', file.read_text())}
    assert len(used) > 10
    assert used <= known


def test_the_editor_scripts_pass_mypy(stub_classes, tmp_path, request):
    """The stub is 25 MB, and one of its classes does not parse. Those that the scripts cannot reach are left empty."""
    whole, kept, lines = stub_classes[""], named_by_the_scripts(stub_classes), []
    for name in list(kept):
        while (base := re.match(r"\w+\((\w+)", stub_classes[name])) and (name := base[1]) in stub_classes:
            kept.add(name)
    functions = re.findall(r"^def \w+\(.*:$", whole, re.M)
    lines += re.findall(r"^(?:from typing import .*|import \w+|\w+ = TypeVar\(.*)$", whole, re.M)
    lines += [f"{function} ..." for function in functions]
    for name in sorted(kept):
        body = re.sub(r'r?""".*?"""', "", stub_classes[name], flags=re.S)
        lines.append("class " + re.split(r"\n(?=\S)", body)[0] + "\n    pass")
    for name in sorted(set(re.findall(r"\w+", "\n".join(lines))) & set(stub_classes) - kept):
        lines.append(f"class {name}{'(Object)' if '**C++ Source' in stub_classes[name] else ''}: ...")
    stubs = request.config.cache.mkdir("unreal-stub")
    (stubs / "unreal.pyi").write_text("\n".join(lines), "utf-8")
    (tmp_path / "mypy.ini").write_text(
        f"[mypy]\nstrict = True\nmypy_path = {stubs}\n[mypy-unreal]\nignore_errors = True\n"
    )
    (tmp_path / "slip.py").write_text("import unreal\nunreal.MaterialEditingLibrary.recompile(unreal.Material())\n")
    # The plugin and the sample each have an init_unreal, and mypy takes one module of a name.
    for file in SCRIPTS:
        name = "sample_init.py" if file == SAMPLE / "Content/Python/init_unreal.py" else file.name
        (tmp_path / name).write_text(file.read_text())
    command = [sys.executable, "-m", "mypy", "--no-site-packages", "--cache-dir", stubs / "cache", "."]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert [line.partition(":")[0] for line in report.splitlines() if ": error:" in line] == ["slip.py"], report
