import type { Caches } from "../base/caches.js";
import type { Overrides } from "../model/settings.js";
import type { Files } from "../sources/files.js";
import { FolderFiles } from "../sources/folder-files.js";
import type { WorkspaceOptions } from "./options.js";
import { rootOf } from "./root.js";
import { openWorkspace, type Workspace } from "./workspace.js";

/** This file goes once its callers use `openWorkspace`. */
export class Engine {
  private readonly workspace: Workspace;
  readonly caches: Caches;
  readonly request: Workspace["request"];
  readonly whenQuiet: Workspace["whenQuiet"];
  readonly consistently: Workspace["read"];
  readonly requireUnchanged: Workspace["end"];

  constructor(
    readonly files: Files,
    overrides: Overrides = {},
    caches?: Caches,
  ) {
    const workspace = openWorkspace({ ...overrides, env: overrides.environment, files } as WorkspaceOptions, caches);
    this.workspace = workspace;
    this.caches = this.workspace.caches;
    this.request = workspace.request.bind(workspace);
    this.whenQuiet = workspace.whenQuiet.bind(workspace);
    this.consistently = workspace.read.bind(workspace);
    this.requireUnchanged = workspace.end.bind(workspace);
  }
}

export function openEngine(root: string, overrides: Overrides = {}, caches?: Caches): Engine {
  return new Engine(new FolderFiles(rootOf(root, overrides)), overrides, caches);
}
