import type { Caches } from "../../base/caches.js";
import { ENVIRONMENT_MARK } from "../../sources/environment-mark.js";
import type { Files } from "../../sources/files.js";
import type { WorkspaceOptions } from "../../workspace/options.js";
import { openWorkspace, type Workspace } from "../../workspace/workspace.js";
import { checkEnvironment, followsEnvironment } from "./environment.js";
import { MountedFiles } from "./mounted-files.js";
import type { PeerInputs } from "./peer-inputs.js";
import type { Remarks } from "./remarks.js";
import type { HostRequest, TreeSource } from "./request.js";
import type { OpenedSource, Sources } from "./sources.js";

/** With a fallback, minions can ask for ever-new environments, and each needs a workspace. */
const MOST_WORKSPACES = 64;

/** A workspace, with what its exports were built from. */
export interface ServedWorkspace {
  readonly workspace: Workspace;
  readonly peers: PeerInputs;
}

interface KeptWorkspace extends ServedWorkspace {
  /** A push gives a branch other `Files`. A folder stays the same one, and is undefined here. */
  readonly commits: readonly (Files | undefined)[];
}

/** The workspaces that were used last. They share one `Caches`, so branches share the files that they have in common. */
export class Workspaces {
  /** The one that was used longest ago comes first. */
  private readonly kept = new Map<string, KeptWorkspace>();

  constructor(
    private readonly caches: Caches,
    private readonly sources: Sources,
    private readonly newPeerInputs: () => PeerInputs,
  ) {}

  /** Adds what git has to say to `remarks`. Throws a `TreeError`. */
  workspaceFor(request: HostRequest, remarks: Remarks): ServedWorkspace {
    const { stanza, environment } = request;
    const { source, storage, reclass, master } = stanza;
    checkEnvironment(environment, stanza);
    const open = (one: TreeSource): OpenedSource => {
      const opened = this.sources.open(one, request);
      for (const warning of opened.warnings) remarks.warn(warning);
      return opened;
    };
    const dialect = reclass === undefined ? undefined : "reclass";
    if (storage === undefined) {
      const opened = open(source);
      const own = followsEnvironment(source) ? environment : undefined;
      const options: WorkspaceOptions = { dialect, reclass, master, env: own, confined: source.git !== undefined };
      return this.keep(stanza.key, [opened], options, () => opened.files);
    }
    const nodes = open(storage.nodes);
    const withClasses = (classes: OpenedSource | undefined): ServedWorkspace => {
      const mounts = new Map(Object.entries({ nodes: nodes.files, classes: classes?.files }));
      const parts = classes === undefined ? [nodes] : [nodes, classes];
      return this.keep(stanza.key, parts, { dialect, reclass, master }, () => new MountedFiles(mounts));
    };
    if (storage.classes.branch !== ENVIRONMENT_MARK) return withClasses(open(storage.classes));
    // In reclass, the environment in a node's own file chooses the branch of its classes.
    const alone = withClasses(undefined);
    if (request.want === "nodes") return alone;
    const branch = alone.workspace.whenQuiet({}, (one) => one.walk(request.id).queryEnvironment?.());
    // A node whose file is broken names none, and fails for that with any classes or none.
    return branch === undefined ? alone : withClasses(open({ ...storage.classes, branch }));
  }

  private keep(
    stanzaKey: string,
    parts: readonly OpenedSource[],
    options: WorkspaceOptions,
    filesOf: () => Files,
  ): ServedWorkspace {
    const key = [stanzaKey, options.env, ...parts.map(({ name }) => name)].join("\0");
    const commits = parts.map(({ files }) => (files.revision === undefined ? undefined : files));
    let kept = this.kept.get(key);
    if (kept === undefined || kept.commits.some((files, index) => files !== commits[index])) {
      const workspace = openWorkspace({ ...options, files: filesOf() }, this.caches);
      kept = { commits, workspace, peers: this.newPeerInputs() };
    }
    this.kept.delete(key);
    this.kept.set(key, kept);
    const [oldest = key] = this.kept.keys();
    if (this.kept.size > MOST_WORKSPACES) this.kept.delete(oldest);
    return kept;
  }
}
