import { diagnosticsOf } from "../../../base/diagnostics/tree-error.js";
import { Fleet } from "../../../workspace/fleet.js";
import type { Request } from "../../../workspace/request.js";
import { openWorkspace } from "../../../workspace/workspace.js";

const RECORD =
  'run "pillarclass salt record" on the master, copy its folder here, and name that in the setting "recorded"';

function neededBy(request: Request): string[] {
  const fleet = new Fleet(request);
  const counts = { unanswered: 0, locked: 0, failed: 0 };
  for (const { node, resolution } of fleet.attempts()) {
    const gaps = resolution?.hierarchy?.gaps ?? [];
    if (node === undefined) counts.failed++;
    if (gaps.some(({ code }) => code !== "decrypt")) counts.unanswered++;
    if (gaps.some(({ code }) => code === "decrypt")) counts.locked++;
  }
  const of = (count: number): string => `${count} of ${fleet.ids.length} nodes`;
  const orGrains = request.recorded === undefined ? `. If they lack grains, ${RECORD}` : "";
  return [
    fleet.ids.length === 0 && `The minions' ids and grains: ${RECORD}.`,
    counts.unanswered > 0 && `What Salt's functions answer, for ${of(counts.unanswered)}: ${RECORD}.`,
    counts.locked > 0 && `A key, for ${of(counts.locked)}: give --gpg-keydir or --sops-age-key-file.`,
    counts.failed > 0 && `A look at ${of(counts.failed)}, which fail: "pillarclass check" says why${orGrains}.`,
    request.settings.fileRoots.size === 0 && 'Where the states are, if they are to be checked: set "file_roots".',
  ].filter((line) => line !== false);
}

/** What a tree lacks before `check` can look at all of it. It gives counts alone, and so no value. */
export function stillNeeded(root: string): string[] {
  try {
    return openWorkspace({ root }).read({ forReport: true }, neededBy);
  } catch (error) {
    const codes = new Set(diagnosticsOf(error).map(({ code }) => code));
    return [`The tree does not open yet (${[...codes].join(", ")}): "pillarclass check" says why.`];
  }
}
