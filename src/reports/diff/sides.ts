import { statSync } from "node:fs";
import type { Caches } from "../../base/caches.js";
import { diagnostic } from "../../base/diagnostics/diagnostic.js";
import { diagnosticsOf, TreeError } from "../../base/diagnostics/tree-error.js";
import type { Overrides } from "../../model/settings.js";
import { Checkout, NoCheckout } from "../../sources/git/checkout.js";
import { GitFiles } from "../../sources/git/files.js";
import { Engine, openEngine } from "../../workspace/engine.js";
import type { Request, RequestOptions } from "../../workspace/request.js";
import { Site, type SiteInputs } from "../../workspace/site.js";

/** A name that means no side, or two. The fault is the caller's and not the tree's. */
export class UnknownSide extends TreeError {
  constructor(message: string, help: string) {
    super([diagnostic("error", "tree-not-found", message, [], help)]);
  }
}

/** Faults that say which side they are in. */
class SideFault extends TreeError {}

function within<T>(side: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof SideFault) throw error;
    throw new SideFault(diagnosticsOf(error).map((found) => ({ ...found, message: `in ${side}: ${found.message}` })));
  }
}

/** One of the two states of a tree that are compared. */
export class Side {
  constructor(
    readonly name: string,
    private readonly site: Site,
  ) {}

  /** A side whose nodes cannot all be listed is refused, since the rest would seem to be removed or unchanged. */
  read<T>(options: RequestOptions, work: (request: Request) => T): T {
    const listed = (request: Request): T => {
      const faults = request.indexFaults();
      if (faults.length > 0) throw new TreeError(faults);
      return work(request);
    };
    return within(this.name, () => this.site.read(options, listed));
  }
}

/** What both sides are opened with. */
export interface SideOptions {
  /** The caller's own tree. It throws where there is none, which two folders do not need. */
  readonly own: () => Engine;
  /** The revision that the caller's tree is read from, as the caller wrote it. */
  readonly revision?: string | undefined;
  readonly overrides: Overrides;
  readonly inputs: SiteInputs;
  /** Shared, so that a file that both sides have is parsed once. */
  readonly caches: Caches;
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function unknownRevision(name: string): UnknownSide {
  if (name === "HEAD") return new UnknownSide("nothing is committed yet", "commit the tree first");
  const isRange = /[^./]\.\.\.?[^./]/.test(name);
  const help = isRange
    ? 'give the two ends of a range as two arguments, with no ".."'
    : "check its spelling; a shallow clone may have to fetch it first";
  return new UnknownSide(`"${name}" is neither a folder nor a git revision`, help);
}

class SideOpener {
  /** Finding one runs git. */
  private readonly checkouts = new Map<string, Checkout | NoCheckout>();

  constructor(private readonly options: SideOptions) {}

  workingTree(): Side {
    return this.side("the working tree", () => this.withWholeCheckout(this.options.own()));
  }

  revision(name: string, alternative: string = ""): Side {
    const { own, overrides, caches } = this.options;
    const { root } = own().files;
    const checkout = this.checkoutAround(root);
    if (checkout instanceof NoCheckout) {
      const help = `to do without git, name a folder to compare with; git says "${checkout.complaint}"`;
      throw new UnknownSide(`${alternative}git finds no repository at ${root}`, help);
    }
    const commit = checkout.commit(name);
    if (commit === undefined) throw unknownRevision(name);
    return this.side(name, () => new Engine(checkout.filesAt(root, commit, caches), overrides, caches));
  }

  folderOrRevision(name: string): Side {
    if (!isFolder(name)) return this.revision(name, `"${name}" is not a folder, and `);
    const checkout = this.checkoutAround(this.ownRoot());
    if (checkout instanceof Checkout && checkout.commit(name) !== undefined) {
      const help = `write ./${name} for the folder, or ${name}~0 for the revision`;
      throw new UnknownSide(`"${name}" is both a folder and a git revision`, help);
    }
    const { overrides, caches } = this.options;
    return this.side(name, () => this.withWholeCheckout(openEngine(name, overrides, caches)));
  }

  private side(name: string, open: () => Engine): Side {
    return new Side(name, new Site(within(name, open), this.options.inputs));
  }

  private ownRoot(): string {
    try {
      return this.options.own().files.root;
    } catch (error) {
      if (error instanceof TreeError) return ".";
      throw error;
    }
  }

  private checkoutAround(root: string): Checkout | NoCheckout {
    const checkout = this.checkouts.get(root) ?? Checkout.around(root);
    this.checkouts.set(root, checkout);
    return checkout;
  }

  /** The nodes that a sparse checkout leaves out would otherwise seem to be removed. */
  private withWholeCheckout(engine: Engine): Engine {
    const { overrides, caches } = this.options;
    const { root } = engine.files;
    const checkout = this.checkoutAround(root);
    const files = checkout instanceof NoCheckout ? undefined : checkout.workingFiles(root, caches);
    return files instanceof GitFiles ? new Engine(files, overrides, caches) : engine;
  }
}

/** Opens two sides, each named by a folder or a revision: by default `HEAD` and the caller's tree. Throws a `TreeError`. */
export function openSides(before: string | undefined, after: string | undefined, options: SideOptions): [Side, Side] {
  const opener = new SideOpener(options);
  const old = before === undefined ? opener.revision("HEAD") : opener.folderOrRevision(before);
  if (after !== undefined) return [old, opener.folderOrRevision(after)];
  return [old, options.revision === undefined ? opener.workingTree() : opener.revision(options.revision)];
}
