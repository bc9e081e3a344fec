/**
 * Which states a change would set off. We run nothing, so this supposes that each machine is in the state that the old
 * side describes, and that a state which is told to do something else then reports changes.
 */

import { equal, fingerprint } from "../../base/values/equality.js";
import type { Value } from "../../base/values/value.js";
import type { Chunk, Highstate, Trigger } from "../../states/highstate.js";

/** These say when or whether a state runs, and not what it does. */
const SCHEDULING =
  /^(?:(?:require|watch|onchanges|onfail|prereq|prerequired|listen|use)(?:_in|_any|_all)?|order|failhard|retry|parallel|fire_event|reload_\w+)$/;

/** Where a file's text is known, it speaks for the source, the template and every variable that is given to that. */
const BESIDE_TEXT = /^(?:user|group|(?:file_|dir_|sym_)?mode|attrs|selinux|clean|encoding|win_\w+)$/;

/** For each state, what it makes of the machine. It leaves the ID out, since renaming a state changes nothing there. */
function effectsOf({ chunks, files }: Highstate): Map<Chunk, Value> {
  const writesKnownText = new Set(files.flatMap(({ chunk, content }) => (content.kind === "unknown" ? [] : chunk)));
  return new Map(
    chunks.map((chunk) => {
      const isByText = chunk.module === "file" && /^(?:managed|recurse)$/.test(chunk.fun) && writesKnownText.has(chunk);
      const counts = (name: string): boolean => (isByText ? BESIDE_TEXT.test(name) : !SCHEDULING.test(name));
      return [chunk, [chunk.fun, new Map([...chunk.args].filter(([name]) => counts(String(name))))]];
    }),
  );
}

function subjectOf({ module, name }: Chunk): string {
  return fingerprint([module, name]);
}

/** Each state that is set off, with its causes. `rewriting` are the new side's states whose files change. */
export function setOff(before: Highstate, after: Highstate, rewriting: Iterable<Chunk>): Map<Chunk, Trigger[]> {
  const earlier = new Map<string, Value[]>();
  for (const [chunk, effect] of effectsOf(before)) {
    earlier.set(subjectOf(chunk), [...(earlier.get(subjectOf(chunk)) ?? []), effect]);
  }
  const acting = new Set(rewriting);
  for (const [chunk, effect] of effectsOf(after)) {
    if (!earlier.get(subjectOf(chunk))?.some((old) => equal(old, effect))) acting.add(chunk);
  }
  const reacting = after.chunks.filter(({ triggers }) => triggers.length > 0);
  const causesOf = ({ triggers }: Chunk): Trigger[] => triggers.filter(({ chunk }) => acting.has(chunk));
  // A state that is set off reports changes in its turn.
  for (let known = -1; known < acting.size; ) {
    known = acting.size;
    for (const chunk of reacting) if (causesOf(chunk).length > 0) acting.add(chunk);
  }
  return new Map(reacting.flatMap((chunk) => (causesOf(chunk).length > 0 ? [[chunk, causesOf(chunk)]] : [])));
}
