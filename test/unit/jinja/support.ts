import { Caches } from "../../../src/base/caches.js";
import { SourceFile } from "../../../src/base/diagnostics/source.js";
import { TreeError } from "../../../src/base/diagnostics/tree-error.js";
import { lookupOf } from "../../../src/base/values/lookup.js";
import { fromPlain } from "../../../src/base/values/plain.js";
import type { ValueMap } from "../../../src/base/values/value.js";
import type { SaltCaller, TemplateContext, TemplateFiles } from "../../../src/template/context.js";
import { FileTemplate } from "../../../src/template/render/file-template.js";

export interface World {
  minion_id?: string;
  __grains__?: object;
  __pillar__?: object;
  __opts__?: object;
  salt?: SaltCaller;
}

export interface Case {
  template: string;
  files?: Record<string, string>;
}

export const FUZZ = {
  numRuns: Number(process.env.PILLARCLASS_FUZZ_RUNS ?? 2000),
  seed: Number(process.env.PILLARCLASS_FUZZ_SEED ?? 1),
};

export function contextOf(world: World = {}): TemplateContext {
  const section = (plain: object = {}) => lookupOf(fromPlain(plain) as ValueMap);
  return {
    minionId: world.minion_id ?? "web01",
    grains: section(world.__grains__),
    pillar: section(world.__pillar__),
    opts: section(world.__opts__),
    salt: world.salt,
  };
}

export function filesOf(texts: Record<string, string> = {}): TemplateFiles {
  const sources = new Map(Object.entries(texts).map(([path, text]) => [path, new SourceFile(path, text)]));
  return { include: (path) => sources.get(path) };
}

export function templateOf(text: string, file = "main.yml") {
  return new FileTemplate(new SourceFile(file, text), { caches: new Caches() });
}

export function render(text: string, world?: World, files?: Record<string, string>) {
  return templateOf(text).render(contextOf(world), filesOf(files));
}

/** The fault of a template that must have one. */
export function faultOf(text: string, world?: World, files?: Record<string, string>) {
  try {
    render(text, world, files);
  } catch (error) {
    if (error instanceof TreeError) return error.diagnostics[0];
    throw error;
  }
  throw new Error(`no fault in ${text}`);
}

export type Outcome = { text: string; error?: undefined } | { error: string; text?: undefined };

/** Any exception other than a `TreeError` escapes, and fails the test. */
export function outcome({ template, files }: Case, world?: World): Outcome {
  try {
    return { text: render(template, world, files).text };
  } catch (error) {
    if (error instanceof TreeError) return { error: error.message };
    throw error;
  }
}

/** A table's lines, less blank ones and headings. `⏎` stands for a line break. */
export function linesOf(table: string): string[] {
  const lines = table.split("\n").filter((line) => line !== "" && !line.startsWith("# "));
  return lines.map((line) => line.replaceAll("⏎", "\n"));
}

/** A line with no tag is an expression to print. */
export function asTemplate(line: string): string {
  return /\{[{%#]/.test(line) ? line : `{{ ${line} }}`;
}
