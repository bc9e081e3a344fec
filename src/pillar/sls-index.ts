import { diagnosticsOf, TreeError } from "../base/diagnostics/tree-error.js";
import type { ClassFile, ClassFiles, Search } from "../model/tree.js";
import type { Environment, ListedSls } from "./environment.js";
import { qualifiedName, type Roots } from "./roots.js";

/** The SLS files of all environments, as reports want a tree's classes. */
export class SlsIndex implements ClassFiles {
  constructor(private readonly pillarRoots: Roots) {}

  find(name: string): Search<ClassFile> {
    const { byName, main } = this.pillarRoots.environments();
    const [sls = "", environmentName = main] = name.split(":").reverse();
    const environment = byName.get(environmentName);
    try {
      const found = environment?.find(sls);
      const files =
        environment && found ? [this.classFile({ name: found.name, path: found.source.file }, environment)] : [];
      return { found: files, faults: [] };
    } catch (error) {
      return { found: [], faults: [new TreeError(diagnosticsOf(error))] };
    }
  }

  all(): Search<ClassFile> {
    const files = new Map<string, ClassFile>();
    const faults: TreeError[] = [];
    for (const environment of this.pillarRoots.environments().inUse) {
      const listed = environment.all();
      faults.push(...listed.faults);
      for (const sls of listed.found) {
        const file = this.classFile(sls, environment);
        if (!this.pillarRoots.isTop(sls) && !files.has(file.name)) files.set(file.name, file);
      }
    }
    return { found: [...files.values()], faults };
  }

  /** Salt does not tell a file that an earlier root hides from one that is not there. */
  shadowed(): readonly ClassFile[] {
    return [];
  }

  private classFile({ name, path }: ListedSls, environment: Environment): ClassFile {
    const qualified = qualifiedName(this.pillarRoots.environments(), environment.name, name);
    const root = environment.folders.find((folder) => path.startsWith(`${folder}/`)) ?? ".";
    return { name: qualified, root, path, folders: name.split(".").slice(0, -1) };
  }
}
