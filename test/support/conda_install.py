"""Installs packages from conda-forge into a folder: conda_install.py FOLDER SPEC..."""

import asyncio
import os
import sys

from rattler import VirtualPackage, install, solve


async def main(folder: str, specs: list[str]) -> None:
    records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    await install(records, folder, show_progress=False)


asyncio.run(main(sys.argv[1], sys.argv[2:]))
# py-rattler's threads can crash the interpreter as it shuts down, when all the work is done.
os._exit(0)
