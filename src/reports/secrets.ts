import type { Position } from "../base/diagnostics/diagnostic.js";
import { describePosition } from "../base/diagnostics/render.js";
import { compareText } from "../base/values/python.js";
import type { FileData } from "../model/hierarchy.js";
import type { Workspace } from "../workspace/workspace.js";
import { reportOn } from "./hiding/hider.js";
import type { Keeping, NodeSecret } from "./hiding/node-secrets.js";
import { readAlone } from "./lone-class.js";
import { type Coverage, Survey, type SurveyOptions } from "./survey.js";
import { visitsOf } from "./visits.js";

/** One secret, without its value. */
export interface SecretLine {
  readonly key: string;
  /** It is null for a secret that is in no file, such as one that `pillar` gave as data. */
  readonly position: Position | null;
  /**
   * How the tree keeps it: as ciphertext; as plain text that is `marked`, or that only looks like a secret; or not at
   * all, where a template has `computed` it from a call or an import.
   */
  readonly kind: Keeping;
  /** The nodes that get it, whole or inside another value. It is empty where it is overridden, or no node reads it. */
  readonly nodes: string[];
}

export interface SecretList extends Coverage {
  /** By file and line. */
  readonly secrets: SecretLine[];
}

function inReadingOrder({ position: one }: SecretLine, { position: other }: SecretLine): number {
  return (
    compareText(one?.file ?? "", other?.file ?? "") ||
    (one?.line ?? 0) - (other?.line ?? 0) ||
    (one?.column ?? 0) - (other?.column ?? 0)
  );
}

class SecretTally {
  readonly byLine = new Map<string, SecretLine>();

  add(secret: NodeSecret, id?: string): void {
    const { key } = secret;
    const position = secret.position() ?? null;
    const where = position === null ? key : describePosition(position);
    let line = this.byLine.get(where);
    line ??= { key, position, kind: secret.keeping(), nodes: [] };
    this.byLine.set(where, line);
    if (id !== undefined && line.nodes.at(-1) !== id) line.nodes.push(id);
  }
}

/** Each secret in the tree, with the selected nodes that get it. Throws a `TreeError`. */
export function listSecrets(workspace: Workspace, options: Omit<SurveyOptions, "hide"> = {}): SecretList {
  return reportOn(workspace, { merged: options.merged }, (request, hider) => {
    const survey = new Survey(request, options);
    const tally = new SecretTally();
    const files = new Map<string, FileData>();
    for (const attempt of survey.nodes()) {
      for (const secret of hider.node(attempt).secrets()) tally.add(secret, attempt.id);
      for (const visit of visitsOf(attempt.resolution?.hierarchy)) files.set(visit.file, visit);
    }
    if (survey.isWholeFleet) {
      const unread = request.tree.classes.all().found.filter(({ path }) => !files.has(path));
      for (const file of [...files.values(), ...unread.map((each) => readAlone(request, each).lone)]) {
        for (const secret of hider.secretsWrittenIn(file)) tally.add(secret);
      }
    }
    return { secrets: [...tally.byLine.values()].sort(inReadingOrder), ...survey.coverage() };
  });
}
