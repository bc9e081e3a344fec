// A request as python/pillarclass_salt sends it. That side has already checked the stanza, and names its faults.
import { EMPTY_MAP, type ValueMap } from "../../base/values/value.js";
import { isRecord, type Message, parseMessage, unpackMap, WireError } from "./wire.js";

const WANTS = ["pillar", "top", "nodes", "sources", "update"] as const;
const DEFAULT_TIMEOUT = 30;

/** Where files come from. `__env__` may stand in a folder's `root`, or for the `branch`. */
export interface TreeSource {
  /** A folder on the disk, or in the repository. */
  readonly root: string;
  readonly git: string | undefined;
  /** Undefined for the remote's default branch. */
  readonly branch: string | undefined;
  readonly updateInterval: number | undefined;
}

export interface Stanza {
  /** The same for stanzas that say the same. */
  readonly key: string;
  readonly source: TreeSource;
  /** For reclass's `yaml_git` and `mixed` storage, which take the place of `source`. */
  readonly storage: { readonly nodes: TreeSource; readonly classes: TreeSource } | undefined;
  readonly environments: readonly string[] | undefined;
  readonly fallback: string | undefined;
  /** Whether the nodes that a query reads see Salt's own pillar. */
  readonly pillarForQueries: boolean;
  readonly gpgKeydir: string | undefined;
  /** The keys of Salt's own gpg renderer, for a plain pillar whose stanza names none. */
  readonly saltKeydir: string | undefined;
  readonly sopsAgeKeyFile: string | undefined;
  readonly sopsKeyServices: readonly string[] | undefined;
  /** Whether a `gpg` ext_pillar follows, which opens the PGP messages that we leave. */
  readonly isDecryptedLater: boolean;
  /** The master's options that shape a pillar. */
  readonly master: ValueMap;
  /** The other options of a `reclass` stanza. */
  readonly reclass: ValueMap | undefined;
}

export interface HostRequest {
  readonly want: (typeof WANTS)[number];
  readonly id: string;
  /** Whether the master is compiling its own pillar. The host has established this, and no minion can claim it. */
  readonly isMaster: boolean;
  /** As the minion asked for it, and so not to be trusted. */
  readonly environment: string;
  readonly stanza: Stanza;
  /** Answers that were sent ahead: a section, a key, and the packed value unless the key is missing. */
  readonly known: readonly (readonly unknown[])[];
  readonly cachedir: string | undefined;
  /** Seconds until the host ends this process. */
  readonly timeout: number;
  /** Seconds past which the reply is to say where the time went. */
  readonly slow: number | undefined;
}

function text(json: unknown): string | undefined {
  return typeof json === "string" ? json : undefined;
}

function texts(json: unknown): string[] | undefined {
  return Array.isArray(json) ? json.map(String) : undefined;
}

function seconds(json: unknown): number | undefined {
  return typeof json === "number" ? json : undefined;
}

function sourceOf(json: unknown): TreeSource {
  if (!isRecord(json) || typeof json.root !== "string") throw new WireError("a request lacks its tree");
  const { root, git, branch, updateInterval } = json;
  return { root, git: text(git), branch: text(branch), updateInterval: seconds(updateInterval) };
}

function stanzaOf(tree: Message): Stanza {
  return {
    key: JSON.stringify(tree),
    source: sourceOf(tree),
    storage: tree.nodes === undefined ? undefined : { nodes: sourceOf(tree.nodes), classes: sourceOf(tree.classes) },
    environments: texts(tree.environments),
    fallback: text(tree.fallback),
    pillarForQueries: tree.pillarForQueries !== false,
    gpgKeydir: text(tree.gpgKeydir),
    saltKeydir: text(tree.saltKeydir),
    sopsAgeKeyFile: text(tree.sopsAgeKeyFile),
    sopsKeyServices: texts(tree.sopsKeyServices),
    isDecryptedLater: tree.isDecryptedLater === true,
    master: tree.master === undefined ? EMPTY_MAP : unpackMap(tree.master),
    reclass: tree.reclass === undefined ? undefined : unpackMap(tree.reclass),
  };
}

export function parseRequest(line: string): HostRequest {
  const { want: wanted, id, isMaster, tree, environment, known, cachedir, timeout, slow } = parseMessage(line);
  const want = WANTS.find((known) => known === wanted);
  if (want === undefined || typeof id !== "string" || !isRecord(tree)) {
    throw new WireError("a request lacks what it wants, its id or its tree");
  }
  return {
    want,
    id,
    isMaster: isMaster === true,
    environment: text(environment) ?? "base",
    stanza: stanzaOf(tree),
    known: Array.isArray(known) ? known.filter(Array.isArray) : [],
    cachedir: text(cachedir),
    timeout: seconds(timeout) ?? DEFAULT_TIMEOUT,
    slow: seconds(slow),
  };
}
