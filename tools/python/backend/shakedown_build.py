"""maturin's build backend, with whatever Unicorn's build needs and the system lacks."""

import os
from collections.abc import Callable
from typing import Any

import maturin

import toolchain


def get_requires_for_build_wheel(config_settings: dict[str, Any] | None = None) -> list[str]:
    return [*maturin.get_requires_for_build_wheel(config_settings), *toolchain.packages()]


def _with_toolchain(build: Callable[..., str]) -> Callable[..., str]:
    def hook(*args: Any, **keywords: Any) -> str:
        os.environ.update(toolchain.environment())
        return build(*args, **keywords)

    return hook


# maturin warns unless it is itself the backend.
os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"

get_requires_for_build_editable = get_requires_for_build_wheel
build_sdist = maturin.build_sdist
build_wheel = _with_toolchain(maturin.build_wheel)
build_editable = _with_toolchain(maturin.build_editable)
prepare_metadata_for_build_wheel = maturin.prepare_metadata_for_build_wheel
prepare_metadata_for_build_editable = maturin.prepare_metadata_for_build_editable
