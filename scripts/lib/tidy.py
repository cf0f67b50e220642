"""Runs clang-tidy on every C++ file of a build, several files to a translation unit.

Nearly all of clang-tidy's time goes into the standard headers, so sharing them makes it about three
times as fast. Files whose private names clash are kept apart.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MOST_FILES = 30


@dataclass
class Group:
    kind: str
    flags: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    names: set[str] = field(default_factory=set)


def private_names(text: str) -> set[str]:
    names: list[str] = []
    for block in re.findall(r"^namespace \{$(.*?)^\}  // namespace$", text, re.M | re.S):
        names += re.findall(r"^(?:struct|class|enum class) (\w+)", block, re.M)
        names += re.findall(r"^(?!TEST)\w[^(={\n]*?\b(\w+)(?:\(| =|\{|\[)", block, re.M)
        names += re.findall(r'", (\w+) = "', block)  # several constants in one declaration
    scope = "".join(re.findall(r"^namespace (\S+) \{$", text, re.M)[:1])
    once = re.findall(r"\b(main|try_input|MPIBENCH_WRAP_INIT|HWY_TARGET_INCLUDE)\b", text)
    return {f"{scope}::{name}" for name in names} | set(once)


def make_groups(build: Path, only: set[Path]) -> list[Group]:
    groups: list[Group] = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        path = Path(entry["file"])
        if build in path.parents or (only and path not in only):
            continue
        flags = shlex.split(entry["command"].replace("-isystem ", "-isystem"))[1:-4]
        names = private_names(path.read_text())
        # These keep to their namespaces, so they fit together whatever their targets.
        kind = next(
            (top for top in ("lib", "tests/unit") if ROOT / top in path.parents), str(flags)
        )
        for group in groups:
            if group.kind == kind and len(group.files) < MOST_FILES and not group.names & names:
                break
        else:
            groups.append(group := Group(kind))
        group.files.append(path)
        group.names |= names
        group.flags += [flag for flag in flags if flag not in group.flags and flag[:2] != "-O"]
    return sorted(groups, key=lambda group: -len(group.files))


def check(files: list[Path], flags: list[str]) -> str:
    """What clang-tidy objects to."""
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        unit.writelines(f'#include "{path}"  // NOLINT(*-suspicious-include)\n' for path in files)
        unit.flush()
        config = f"--config-file={ROOT / '.clang-tidy'}"
        words = ["clang-tidy", "--quiet", config, unit.name, "--", *flags, "-w"]
        done = subprocess.run(words, capture_output=True, text=True)
    if "clang-diagnostic-error" in done.stdout and len(files) > 1:  # a clash that we didn't foresee
        half = len(files) // 2
        return check(files[:half], flags) + check(files[half:], flags)
    return "" if done.returncode == 0 else done.stdout + done.stderr


def main() -> None:
    build, *only = (Path(argument).resolve() for argument in sys.argv[1:])
    groups = make_groups(build, set(only))
    failed = not groups
    with ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), 8)) as pool:
        for findings in pool.map(lambda group: check(group.files, group.flags), groups):
            print(findings, end="", flush=True)
            failed = failed or bool(findings)
    print(f"clang-tidy checked {sum(len(group.files) for group in groups)} files")
    sys.exit(failed)


if __name__ == "__main__":
    main()
