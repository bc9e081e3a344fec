import { statSync } from "node:fs";
import { type Diagnostic, diagnostic } from "../../diagnostics/diagnostic.js";
import { diagnosticsOf, TreeError } from "../../diagnostics/tree-error.js";
import { Engine, openEngine } from "../../engine/engine.js";
import type { Request } from "../../engine/request.js";
import type { Overrides } from "../../hierarchy/settings.js";
import { Checkout, NoCheckout } from "../../sources/git/checkout.js";
import { GitFiles } from "../../sources/git/files.js";

/** One of the two states of a tree that are compared. */
export interface Side {
  readonly name: string;
  readonly request: Request;
  /** The files, where git supplies some or all of them. */
  readonly revision: GitFiles | undefined;
}

/** A name that means no side, or two. The fault is the caller's and not the tree's. */
export class UnknownSide extends TreeError {
  constructor(message: string, help: string) {
    super([diagnostic("error", "tree-not-found", message, [], help)]);
  }
}

export function faultsIn(side: string, faults: readonly Diagnostic[]): TreeError {
  return new TreeError(faults.map((found) => ({ ...found, message: `in ${side}: ${found.message}` })));
}

/** A side whose nodes cannot all be listed is refused, since the rest would seem to be removed or unchanged. */
function open(name: string, engine: () => Engine): Side {
  try {
    const opened = engine();
    const request = opened.request();
    const faults = request.indexFaults();
    if (faults.length > 0) throw new TreeError(faults);
    return { name, request, revision: opened.files instanceof GitFiles ? opened.files : undefined };
  } catch (error) {
    throw faultsIn(name, diagnosticsOf(error));
  }
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function helpFor(name: string): string {
  if (/[^./]\.\.\.?[^./]/.test(name)) return 'give the two ends of a range as two arguments, with no ".."';
  return "check its spelling; a shallow clone may have to fetch it first";
}

/**
 * Opens two sides, each named by a folder or a revision: by default `HEAD` and the working tree. `working` throws where
 * there is no tree, which two folders do not need. Throws a `TreeError`.
 */
export function openSides(
  names: readonly [string | undefined, string | undefined],
  working: () => Engine,
  overrides: Overrides,
): [Side, Side] {
  const checkouts = new Map<string, Checkout | NoCheckout>();
  const checkoutAround = (root: string): Checkout | NoCheckout => {
    const checkout = checkouts.get(root) ?? Checkout.around(root);
    checkouts.set(root, checkout);
    return checkout;
  };
  // The nodes that a sparse checkout leaves out would otherwise seem to be removed.
  const withWholeCheckout = (engine: Engine): Engine => {
    const { root } = engine.files;
    const checkout = checkoutAround(root);
    const files = checkout instanceof NoCheckout ? undefined : checkout.workingFiles(root, engine.caches);
    return files instanceof GitFiles ? new Engine(files, overrides, engine.caches) : engine;
  };
  const named = (name: string, mayBeFolder: boolean): Side => {
    const folder = mayBeFolder && isFolder(name);
    let root = ".";
    try {
      root = working().files.root;
    } catch (error) {
      if (!folder) throw error;
    }
    const checkout = checkoutAround(root);
    const commit = checkout instanceof NoCheckout ? undefined : checkout.commit(name);
    if (folder && commit !== undefined) {
      const help = `write ./${name} for the folder, or ${name}~0 for the revision`;
      throw new UnknownSide(`"${name}" is both a folder and a git revision`, help);
    }
    if (folder) return open(name, () => withWholeCheckout(openEngine(name, overrides)));
    if (checkout instanceof NoCheckout) {
      const message = `${mayBeFolder ? `"${name}" is not a folder, and ` : ""}git finds no repository at ${root}`;
      throw new UnknownSide(
        message,
        `to do without git, name a folder to compare with; git says "${checkout.complaint}"`,
      );
    }
    if (commit === undefined && name === "HEAD")
      throw new UnknownSide("nothing is committed yet", "commit the tree first");
    if (commit === undefined) throw new UnknownSide(`"${name}" is neither a folder nor a git revision`, helpFor(name));
    const { caches } = working();
    return open(name, () => new Engine(checkout.filesAt(root, commit, caches), overrides, caches));
  };
  const [before, after] = names;
  const earlier = named(before ?? "HEAD", before !== undefined);
  if (after !== undefined) return [earlier, named(after, true)];
  return [earlier, open("the working tree", () => withWholeCheckout(working()))];
}
