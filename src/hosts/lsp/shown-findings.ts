/**
 * The findings that an editor shows. They are those of the last whole check. Until the next has ended, they follow
 * their lines as the text is edited, and a sample of the nodes adds to them and takes from them.
 */

import type { Code } from "../../base/diagnostics/codes.js";
import type { PlacedFinding } from "./jobs.js";
import type { FileRange } from "./ranges.js";

/** Only a check of the whole fleet finds these, so their absence from a sample says nothing. */
const OF_THE_FLEET: readonly Code[] = [
  "class-cycle",
  "duplicate-value",
  "hidden-top",
  "misspelt-key",
  "not-tried",
  "nothing-checked",
  "path-in-get",
  "redundant-override",
  "secret-by-grain",
  "stray-file",
  "unused-class",
  "unused-node",
  "unused-target",
];

export interface ShownFinding extends PlacedFinding {
  /** True where more nodes may meet it than it lists. */
  readonly isSampled?: boolean;
}

function identityOf({ code, message, places: [place] }: PlacedFinding): string {
  return [code, message, place?.file, place?.range.start.line, place?.range.start.character].join("\n");
}

/** The findings on changed lines are dropped, and those below them are moved. */
export function afterEdit(
  findings: readonly ShownFinding[],
  file: string,
  before: string,
  after: string,
): ShownFinding[] {
  const [old, now] = [before.split("\n"), after.split("\n")];
  const shortest = Math.min(old.length, now.length);
  let [above, below] = [0, 0];
  while (above < shortest && old[above] === now[above]) above++;
  while (above + below < shortest && old.at(-1 - below) === now.at(-1 - below)) below++;
  const isBelow = (line: number): boolean => line >= old.length - below;
  const lineNow = (line: number): number => (isBelow(line) ? line + now.length - old.length : line);
  const moved = (place: FileRange): FileRange => {
    const { start, end } = place.range;
    const range = { start: { ...start, line: lineNow(start.line) }, end: { ...end, line: lineNow(end.line) } };
    return place.file === file ? { file, range } : place;
  };
  return findings.flatMap((finding) => {
    const [first] = finding.places;
    const isChanged = first?.file === file && first.range.end.line >= above && !isBelow(first.range.start.line);
    if (isChanged) return [];
    return finding.places.some((place) => place.file === file)
      ? { ...finding, places: finding.places.map(moved) }
      : finding;
  });
}

/** `tried` are the sample's nodes, and `files` the absolute paths that it was taken for. */
export function afterSample(
  findings: readonly ShownFinding[],
  sampled: readonly PlacedFinding[],
  tried: readonly string[],
  files: readonly string[],
): ShownFinding[] {
  const [known, found] = [new Set(findings.map(identityOf)), new Set(sampled.map(identityOf))];
  const wasLookedFor = ({ code, nodes, places: [place] }: ShownFinding): boolean =>
    !OF_THE_FLEET.includes(code) &&
    (nodes.length === 0 ? files.includes(place?.file ?? "") : tried.some((id) => nodes.includes(id)));
  return [
    ...findings.filter((finding) => found.has(identityOf(finding)) || !wasLookedFor(finding)),
    ...sampled.filter((finding) => !known.has(identityOf(finding))).map((finding) => ({ ...finding, isSampled: true })),
  ];
}
