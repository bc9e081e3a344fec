import type { Source } from "../../base/diagnostics/source.js";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import { analyseTemplate } from "../../jinja/analysis/walk.js";
import type { Rendered } from "../../jinja/render.js";
import type { Guess, Unknowns } from "../../jinja/runtime/unknowns.js";
import { readYaml } from "../../yaml/read.js";
import { SALT_GLOBALS } from "../analyse.js";
import type { Variant } from "./variant.js";

/**
 * Whether the real answers might lead a render to a file that it did not look for.
 *
 * Code that an unknown value has kept from running could have named any file that its template names. That is harmless
 * only if each such name is literal and was followed anyway. What "./" means depends on what was loaded before it.
 */
export function mayReadMore({ templates, followedNames }: Rendered, { choseFile, skippedCode }: Unknowns): boolean {
  if (choseFile || !skippedCode) return choseFile;
  const uses = [...templates].flatMap((template) => analyseTemplate(template, SALT_GLOBALS).files);
  return uses.some(({ name, isComputed }) => isComputed || name.startsWith(".") || !followedNames.has(name));
}

/** How far into the template YAML can read: the line of its first fault, and whether that fault lies in a guess. */
function readableUpTo(variant: Variant): { line: number; isGuessed: boolean } {
  const { file, text } = variant;
  let isGuessed = false;
  const source: Source = {
    file,
    text,
    position: (offset) => {
      isGuessed ||= variant.opacityAt(offset, offset + 1) === "unknown";
      return variant.position(offset);
    },
  };
  // Which tags are allowed is for the reader of the document to say.
  const tags = text.match(/(?<!!)![\w-]+/g) ?? [];
  try {
    readYaml(source, { flavour: "salt", tags });
    return { line: Number.POSITIVE_INFINITY, isGuessed: false };
  } catch (error) {
    return { line: diagnosticsOf(error)[0]?.positions[0]?.line ?? 0, isGuessed };
  }
}

/**
 * A block under an unknown condition is left out, and that may break YAML that is sound: the block may hold the key or the
 * anchor that later lines need. So a fault stands only if the text of the block's first or last branch does not mend it.
 */
export function soundestOf(withPlaceholders: Variant, renderWith: (guess: Guess) => Variant): Variant {
  let best = withPlaceholders;
  let bestLine = readableUpTo(best).line;
  for (const guess of ["first", "last"] as const) {
    if (bestLine === Number.POSITIVE_INFINITY) break;
    const variant = renderWith(guess);
    const { line, isGuessed } = readableUpTo(variant);
    if (isGuessed || line <= bestLine) continue;
    best = variant;
    bestLine = line;
  }
  return best;
}
