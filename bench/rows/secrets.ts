import { join } from "node:path";
import { stringify } from "yaml";
import { makePgpKey } from "../../test/support/tools.js";
import { GRAINS_FILE, writeFiles } from "../fleet/write.js";
import type { Result } from "../result.js";
import type { Workspace } from "../workspace.js";
import { WARM_REQUEST, warmAgainst } from "./warm.js";

const SECRETS = 100;
const NODES = 100;

export async function* secrets(workspace: Workspace): AsyncGenerator<Result> {
  const key = makePgpKey();
  try {
    const names = Array.from({ length: SECRETS }, (_, index) => `password_${index}`);
    const pillar = { passwords: Object.fromEntries(names.map((name) => [name, key.encrypt(`the ${name}`)])) };
    const ids = Array.from({ length: NODES }, (_, index) => `web${index}`);
    const root = workspace.subfolder("secrets");
    writeFiles(root, {
      "classes/secrets.yml": stringify({ pillars: pillar }, { blockQuote: "literal" }),
      ...Object.fromEntries(ids.map((id) => [`nodes/${id}.yml`, "classes: [secrets]\n"])),
      "ciphertexts.json": JSON.stringify({ keydir: key.keydir, pillar }),
      [GRAINS_FILE]: JSON.stringify(Object.fromEntries(ids.map((id) => [id, {}]))),
    });
    await workspace.settle();
    const grains = join(root, GRAINS_FILE);
    const scratch = workspace.subfolder("cache");
    const tree = { label: "one class", root, dialect: "saltclass", grains, readsGrains: false, scratch };
    const stanza = { path: root, gpg_keydir: key.keydir };
    yield warmAgainst("gpg", tree, { stanza }, `${WARM_REQUEST}, with ${SECRETS} PGP secrets`);
  } finally {
    key.remove();
  }
}
