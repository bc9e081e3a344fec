"""Renders pillar files with Salt's own Jinja renderer. Reads and writes JSON."""

import json
import logging
import sys
import tempfile
from pathlib import Path
from typing import Any

import salt.utils.templates


class LocalFiles:
    """Stands in for the file client, which here only says whether a file exists. The loader looks for itself."""

    def __init__(self, opts: dict[str, Any]) -> None:
        self.opts = opts

    def get_file(self, *args: Any) -> str:
        return ""

    def destroy(self) -> None:
        pass


def render(case: dict[str, Any], pillar: dict[str, Any]) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as root:
        for name, text in {**case.get("files", {}), "app/init.sls": case["template"]}.items():
            path = Path(root, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        opts = {
            "pillar_roots": {"base": [root]},
            "file_roots": {"base": [root]},
            "jinja_sls_env": case.get("options", {}),
        }
        try:
            outcome = salt.utils.templates.JINJA(
                case["template"],
                from_str=True,
                to_str=True,
                tmplpath=f"{root}/app/init.sls",
                sls="app",
                saltenv="base",
                opts=opts,
                grains={},
                pillar=pillar,
                fileclient=LocalFiles(opts),
                _pillar_rend=True,
            )
        except Exception as error:
            return {"error": str(error)}
        return {"text" if outcome["result"] else "error": outcome["data"]}


def main() -> None:
    logging.disable(logging.CRITICAL)
    request = json.load(sys.stdin)
    json.dump([render(case, request["pillar"]) for case in request["cases"]], sys.stdout)


main()
