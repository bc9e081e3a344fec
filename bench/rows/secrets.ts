import { join } from "node:path";
import { stringify } from "yaml";
import { makePgpKey } from "../../test/support/tools.js";
import { GRAINS_FILE, writeFiles } from "../fleet/write.js";
import { SALT_PEERS } from "../peers.js";
import { outputOf, saltScript } from "../processes.js";
import { againstPeer, count, disagreement, type Result } from "../result.js";
import type { Tree, Workspace } from "../workspace.js";
import { WARM_REQUEST, warmAgainst } from "./warm.js";

const SECRETS = 100;
const NODES = 100;

type PgpKey = ReturnType<typeof makePgpKey>;

/** Every node has one class, which holds all the secrets. */
async function treeOf(workspace: Workspace, key: PgpKey, secrets: number, row: string): Promise<Tree> {
  const names = Array.from({ length: secrets }, (_, index) => `password_${index}`);
  const pillar = { passwords: Object.fromEntries(names.map((name) => [name, key.encrypt(`the ${name}`)])) };
  const ids = Array.from({ length: NODES }, (_, index) => `web${index}`);
  const root = workspace.subfolder(`secrets-${row}`);
  writeFiles(root, {
    "classes/secrets.yml": stringify({ pillars: pillar }, { blockQuote: "literal" }),
    ...Object.fromEntries(ids.map((id) => [`nodes/${id}.yml`, "classes: [secrets]\n"])),
    "ciphertexts.json": JSON.stringify({ keydir: key.keydir, pillar }),
    [GRAINS_FILE]: JSON.stringify(Object.fromEntries(ids.map((id) => [id, {}]))),
  });
  await workspace.settle();
  const [grains, scratch] = [join(root, GRAINS_FILE), workspace.subfolder("cache")];
  return { label: "one class", root, dialect: "saltclass", grains, readsGrains: false, scratch };
}

/** A request that passes the default deadline fails the row. */
function firstRequest({ root, scratch, label }: Tree, key: PgpKey, secrets: number): Result {
  const job = { stanza: { path: root, gpg_keydir: key.keydir }, root, scratch, id: "web0" };
  const { ours, theirs, agree } = JSON.parse(outputOf(saltScript("first_secrets", job)));
  const row = { work: `a minion's first request, with ${count(secrets)} PGP secrets`, tree: label };
  return agree
    ? againstPeer(row, ours, [SALT_PEERS.gpg, theirs])
    : disagreement(row, ours, SALT_PEERS.gpg, "passwords");
}

export async function* secrets(workspace: Workspace): AsyncGenerator<Result> {
  const key = makePgpKey();
  try {
    const tree = await treeOf(workspace, key, SECRETS, "warm");
    const stanza = { path: tree.root, gpg_keydir: key.keydir };
    yield warmAgainst("gpg", tree, { stanza }, `${WARM_REQUEST}, with ${SECRETS} PGP secrets`);
    // As many as the fleet has nodes, so that a small run stays short.
    yield firstRequest(await treeOf(workspace, key, workspace.nodes, "first"), key, workspace.nodes);
  } finally {
    key.remove();
  }
}
