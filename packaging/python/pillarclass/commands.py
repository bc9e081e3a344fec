"""Each command replaces its Python process with the machine's Node."""

import os
import sys


def cli() -> None:
    _start("cli.js")


def ansible() -> None:
    _start("ansible.js")


def _start(program: str) -> None:
    script = os.path.join(os.path.dirname(__file__), "dist", program)
    try:
        os.execvp("node", ["node", script, *sys.argv[1:]])
    except FileNotFoundError:
        sys.exit("error: pillarclass needs Node 18.19 or later, and there is no node on the PATH: install nodejs")
    except OSError as error:
        sys.exit(f"error: pillarclass cannot start the node on the PATH: {error.strerror}")
