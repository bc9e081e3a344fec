"""For `pillarclass salt compare`: prints the options that shape a pillar, and the grains of each minion."""

from __future__ import annotations

import logging
import os
import sys

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
from pillarclass_salt import wire
from pillarclass_salt.stanza import NAMES, pillar_stanzas
from tools.stand_in import StandIn, emit, read_task


def main() -> None:
    logging.disable(logging.CRITICAL)
    site = StandIn(read_task(), becomes_salts_user=False)
    excluded = site.opts.get("exclude_ext_pillar") or []
    order = [name for name, _ in pillar_stanzas(site.opts) if name not in excluded]
    first = next((index for index, name in enumerate(order) if name in NAMES), 0)
    keydir = site.opts.get("gpg_keydir") or os.path.join(os.path.dirname(site.opts["conf_file"]), "gpgkeys")
    emit(
        {
            "options": wire.pack(site.pillar_options),
            "isDecryptedLater": "gpg" in order[first:],
            "gpgKeydir": keydir if os.path.isdir(keydir) else None,
            "grains": wire.pack({minion: site.grains(minion) for minion in site.minions()}),
        }
    )


if __name__ == "__main__":
    main()
