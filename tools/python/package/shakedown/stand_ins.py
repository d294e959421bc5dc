"""The paths of the stand-in originals, which are installed with the package."""

from pathlib import Path

_BUILT = Path(__file__).with_name("built")

CAMERA = _BUILT / "camera/STANDIN.ELF"
"""The PS2 camera shake at its retail addresses. Its overlay is `gcmn`."""
CAMERA_MOVED = _BUILT / "camera-moved/STANDIN.ELF"
"""The same with every address changed."""
COCOS = _BUILT / "cocos/libactions.so"
"""The Cocos2d-x actions, as an Android MIPS32 library."""
IMPORTS = _BUILT / "imports/libimports.so"
"""A tiny MIPS32 library that leans on its imports."""
KERNELS = _BUILT / "kernels/kernels.elf"
"""PS2 workloads for timing the emulator."""
