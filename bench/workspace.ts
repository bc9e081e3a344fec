import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { makeFleet } from "./fleet/fleet.js";
import type { Fleet } from "./fleet/model.js";
import { type MapSkeleton, writeFleet } from "./fleet/write.js";

/** The engine reads a file again on every request until it is 2 seconds old. */
const SETTLE_MS = 2500;

/** A temporary folder of trees, each written on first use. */
export class Workspace {
  readonly folder: string = mkdtempSync(join(tmpdir(), "pillarclass-bench-"));
  readonly fleet: Fleet;

  constructor(readonly nodes: number) {
    this.fleet = makeFleet(nodes);
  }

  tree(form: MapSkeleton, nodes: number = this.nodes): Promise<string> {
    return this.written(`${form}-${nodes}`, (root) => writeFleet(root, makeFleet(nodes), form));
  }

  async written(name: string, write: (root: string) => void): Promise<string> {
    const root = join(this.folder, name);
    if (!existsSync(root)) {
      write(root);
      await setTimeout(SETTLE_MS);
    }
    return root;
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
