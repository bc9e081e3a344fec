import { posix } from "node:path";
import type { Position } from "../base/diagnostics/diagnostic.js";
import type { SourceFile } from "../base/diagnostics/source.js";
import { fault, TreeError } from "../base/diagnostics/tree-error.js";
import type { ValueMap } from "../base/values/value.js";
import type { Files } from "../sources/files.js";
import { decodeFile, unreadable } from "../sources/text.js";
import { Answers } from "../template/salt/answers.js";
import { parseByNode, parseIds, parseMap } from "./input-files.js";

/** The files that `salt record` writes. Any of them may be missing. */
export const RECORDED_FILES = {
  grains: "grains.json",
  ids: "ids.txt",
  answers: "answers.yml",
  stateAnswers: "state-answers.yml",
  pillars: "pillar.json",
  laterPillars: "later-pillar.json",
  master: "master.yml",
} as const;

/** What a real master knew of its site, for a run that has no Salt. */
export interface Recording {
  /** From the tree's root, or absolute. */
  readonly folder: string;
  /** It changes whenever one of the files does. */
  readonly version: string;
  readonly grains: ReadonlyMap<string, ValueMap> | undefined;
  readonly ids: readonly string[] | undefined;
  readonly answers: Answers | undefined;
  /** What the minions answered to the calls that their states make. */
  readonly stateAnswers: Answers | undefined;
  /** The pillars that Salt had compiled when it came to our stanza. */
  readonly pillars: ReadonlyMap<string, ValueMap> | undefined;
  /** What the ext_pillars after our stanza added. */
  readonly laterPillars: ReadonlyMap<string, ValueMap> | undefined;
  /** The master's options that shape a pillar. */
  readonly master: ValueMap | undefined;
}

/**
 * Reads the folder from the first of `candidates` that has it, and gives `last` again if no file has changed. These files
 * are no part of the tree, and one may be larger than a tree's file may be, so they go past the tree's file cache.
 * Throws a `TreeError`.
 */
export function readRecording(
  candidates: readonly Files[],
  folder: string,
  namedAt: readonly Position[],
  last: Recording | undefined,
): Recording {
  try {
    const files = candidates.find((each) => each.stamp(folder)?.kind === "folder");
    if (files === undefined) {
      const help = `write it on the master, with "pillarclass salt record", and copy it here`;
      throw fault("invalid-config", `"recorded" names ${folder}, and there is no such folder`, namedAt, help);
    }
    const stamps = Object.values(RECORDED_FILES).map((name) => files.stamp(posix.join(folder, name)));
    if (stamps.every((stamp) => stamp === undefined)) {
      const help = `a recording holds some of ${Object.values(RECORDED_FILES).join(", ")}`;
      throw fault("invalid-config", `"recorded" names ${folder}, which holds no recording`, namedAt, help);
    }
    const version = JSON.stringify([folder, stamps]);
    if (last?.version === version) return last;
    const read = <T>(part: keyof typeof RECORDED_FILES, parse: (source: SourceFile) => T): T | undefined => {
      const path = posix.join(folder, RECORDED_FILES[part]);
      return files.stamp(path) && parse(decodeFile(path, files.read(path)));
    };
    return {
      folder,
      version,
      grains: read("grains", (source) => parseByNode(source, "grains")),
      ids: read("ids", parseIds),
      answers: read("answers", (source) => new Answers(source)),
      stateAnswers: read("stateAnswers", (source) => new Answers(source)),
      pillars: read("pillars", (source) => parseByNode(source, "pillar")),
      laterPillars: read("laterPillars", (source) => parseByNode(source, "pillar")),
      master: read("master", parseMap),
    };
  } catch (error) {
    throw error instanceof TreeError ? error : unreadable(folder, error);
  }
}
