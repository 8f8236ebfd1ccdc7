"""Puts the `arboracle` command into the wheel, if deploy/wheel.sh has built one."""

import os
import platform
import sys
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags


class AddBinary(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if binary := os.environ.get("ARBORACLE_WHEEL_BINARY"):
            build_data["shared_scripts"] = {binary: "arboracle"}
            build_data["pure_python"] = False
            build_data["tag"] = f"py3-none-{platforms()}"


def platforms() -> str:
    """Where the binary runs. On Linux it is static, and so needs no particular C library."""
    if sys.platform == "linux":
        return ".".join(f"{kind}_{platform.machine()}" for kind in ["manylinux_2_17", "musllinux_1_1"])
    return next(iter(platform_tags()))
