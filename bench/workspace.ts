import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { makeFleet, REAL_SHAPE, type Shape } from "./fleet/fleet.js";
import { GRAINS_FILE, type TreeKind, writeFleet } from "./fleet/write.js";
import { type Job, pillarclass } from "./processes.js";

/** The engine reads a file again on every request until it is 2 seconds old. */
const SETTLE_MS = 2200;

export interface Tree {
  /** Names it in the table. */
  readonly label: string;
  readonly root: string;
  readonly dialect: string;
  /** A JSON file of each node's grains. */
  readonly grains: string;
  /** Whether a command needs those grains. */
  readonly readsGrains: boolean;
  /** Stands for Salt's cachedir. */
  readonly scratch: string;
}

/** A variation on the generated fleet. */
export interface Variant {
  readonly label?: string;
  readonly nodes?: number;
  readonly shape?: Shape;
  /** Changes the tree once it is written. */
  readonly prepare?: (root: string) => void;
}

export function command(tree: Tree, ...args: string[]): Job {
  return pillarclass(tree.root, ...args, ...(tree.readsGrains ? ["--grains-by-node", tree.grains] : []));
}

export function inventoryAsJson(tree: Tree): Job {
  return command(tree, "inventory", "--output", "json");
}

/** A temporary folder of generated trees, each written on first use. */
export class Workspace {
  readonly folder: string = mkdtempSync(join(tmpdir(), "pillarclass-bench-"));

  /** `nodes` is the size of the fleet. The other sizes, such as counts of requests, are multiples of it. */
  constructor(readonly nodes: number) {}

  async tree(kind: TreeKind, variant: Variant = {}): Promise<Tree> {
    const { label = kind, nodes = this.nodes, shape = REAL_SHAPE, prepare } = variant;
    const root = join(this.folder, `${label}-${nodes}`.replace(/\W+/g, "-"));
    if (!existsSync(root)) {
      writeFleet(root, makeFleet(nodes, shape), kind);
      prepare?.(root);
      await this.settle();
    }
    const readsGrains = kind === "templated" || kind === "pillar";
    const dialect = kind === "templated" ? "saltclass" : kind;
    return { label, root, dialect, grains: join(root, GRAINS_FILE), readsGrains, scratch: this.subfolder("cache") };
  }

  subfolder(name: string): string {
    const folder = join(this.folder, name);
    mkdirSync(folder, { recursive: true });
    return folder;
  }

  settle(): Promise<void> {
    return setTimeout(SETTLE_MS);
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
