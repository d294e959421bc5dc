"""Finds the tools that Unicorn's build needs, taking from PyPI packages what the system lacks.

python toolchain.py --packages   # the packages to install beside this interpreter, if any
python toolchain.py              # `export` lines for a shell to evaluate
"""

# Set-up runs this on whichever Python the system has, which may be older than the package's.
from __future__ import annotations

import argparse
import glob
import os
import shlex
import shutil
import subprocess
from importlib import metadata
from pathlib import Path

# Where bindgen looks by itself.
SYSTEM_LIBCLANG = (
    "/usr/lib*/libclang.so*",
    "/usr/lib*/*/libclang-[0-9]*.so*",
    "/usr/lib*/llvm*/lib*/libclang.so*",
    "/Library/Developer/CommandLineTools/usr/lib/libclang.dylib",
)


def packages() -> list[str]:
    """The PyPI packages that supply what the system lacks."""
    present = {
        "cmake": shutil.which("cmake"),
        "ninja": shutil.which("ninja") or shutil.which("make"),
        "libclang": os.environ.get("LIBCLANG_PATH") or any(map(glob.glob, SYSTEM_LIBCLANG)),
    }
    return [name for name, found in present.items() if not found]


def environment() -> dict[str, str]:
    """The variables that point a build at those packages, which must be installed."""
    variables = {}
    needed = packages()
    programs = [_folder_of(name, f"bin/{name}") for name in needed if name != "libclang"]
    if programs:
        variables["PATH"] = os.pathsep.join([*programs, os.environ["PATH"]])
    if "libclang" in needed:
        variables["LIBCLANG_PATH"] = _folder_of("libclang", "native/libclang.*")
        # The package has no headers, so stddef.h and the like come from the C compiler.
        given = os.environ.get("BINDGEN_EXTRA_CLANG_ARGS", "")
        headers = shlex.join(["-isystem", _compiler_headers()])
        variables["BINDGEN_EXTRA_CLANG_ARGS"] = f"{given} {headers}".strip()
    if not shutil.which(os.environ.get("PKG_CONFIG", "pkg-config")):
        # Unicorn's configure script insists that the program exists, but needs no answer from it.
        variables["PKG_CONFIG"] = "false"
    return variables


def _folder_of(package: str, pattern: str) -> str:
    try:
        files = metadata.files(package) or []
    except metadata.PackageNotFoundError:
        files = []
    for file in files:
        if file.match(pattern):
            return str(Path(file.locate()).resolve().parent)
    raise SystemExit(f"building Unicorn needs {package}: run `pip install {package}`")


def _compiler_headers() -> str:
    compiler = shlex.split(os.environ.get("CC") or "cc")
    if not shutil.which(compiler[0]):
        raise SystemExit(f"building Unicorn needs a C compiler, and there is no `{compiler[0]}`")
    return subprocess.check_output([*compiler, "-print-file-name=include"], text=True).strip()


def main() -> None:
    parser = argparse.ArgumentParser(description="Print the exports that Unicorn's build needs.")
    parser.add_argument("--packages", action="store_true", help="print PyPI packages instead")
    if parser.parse_args().packages:
        print(*packages())
    else:
        for name, value in environment().items():
            print(f"export {name}={shlex.quote(value)}")


if __name__ == "__main__":
    main()
