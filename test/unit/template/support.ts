import { Caches } from "../../../src/base/caches.js";
import { toPlain } from "../../../src/base/values/plain.js";
import { FileCache } from "../../../src/sources/file-cache.js";
import { FolderFiles } from "../../../src/sources/folder-files.js";
import type { RequestMode } from "../../../src/template/request-mode.js";
import { Renderer, type RendererOptions } from "../../../src/template/sls/renderer.js";
import { templateVariables } from "../../../src/template/sls/variables.js";
import { SALT_STYLE } from "../../../src/template/style.js";
import { filesUnder } from "../../../src/template/template-files.js";
import { contextOf, type World } from "../jinja/support.js";

export interface SlsSetup {
  readonly world?: World;
  readonly folders?: string[];
  readonly style?: "pillar" | "state";
  readonly options?: RendererOptions;
}

/** Gives a function that renders an SLS file of the tree at `root`. Its calls share their caches, as requests do. */
export function slsRenderer(root: string, { world, folders = ["."], style = "pillar", options }: SlsSetup = {}) {
  const cache = new FileCache(new FolderFiles(root), new Caches());
  const renderer = new Renderer(() => null, { ...SALT_STYLE, name: style }, cache.caches, options);
  return (sls = "a", mode: RequestMode = {}) => {
    cache.begin();
    const source = filesUnder(cache, folders, "").include(`${sls}.sls`);
    const variables = templateVariables(sls, "base", `${root}/${source.file}`, new Map());
    const inputs = () => [{ ...contextOf(world), variables }, filesUnder(cache, folders, source.file)] as const;
    const file = renderer.render(source, inputs, mode);
    const brief = ({ severity, code, positions: [at] }) => `${severity} ${code} ${at.file}:${at.line}`;
    return {
      ...file,
      plain: () => toPlain(file.data),
      faults: file.diagnostics.map(brief),
      gaps: file.unanswered.map(brief),
    };
  };
}
