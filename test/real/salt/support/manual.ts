import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PROJECT } from "../../../support/python.js";

/** The one code block of a page that starts with this text. */
export function example(page, start) {
  const text = readFileSync(join(PROJECT, "docs", page), "utf8");
  const blocks = Array.from(text.matchAll(/^```\w+\n(.*?)^```$/gms), ([, block]) => block);
  const found = blocks.filter((block) => block.startsWith(start));
  if (found.length !== 1) throw new Error(`${page} has ${found.length} examples that start with ${start}`);
  return found[0];
}
