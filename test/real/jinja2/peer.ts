import { join } from "node:path";
import { PROJECT, runPython, SALT } from "../../support/python.js";
import { type Case, type Outcome, outcome, type World } from "../../unit/jinja/support.js";

/** Renders all the cases in one call: with Jinja2 alone, or with Salt's filters, tags and functions added. */
export function peerOutcomes(peer: "jinja2" | "salt", cases: Case[], context: World): Outcome[] {
  return JSON.parse(runPython(SALT, join(PROJECT, "test/real/jinja2/peer.py"), { peer, cases, context }));
}

/** The cases whose text differs from the peer's, or that fail on one side only. */
export function disagreements(peer: "jinja2" | "salt", cases: Case[], world: World) {
  const expected = peerOutcomes(peer, cases, world);
  const all = cases.map((each, index) => ({ ...each, ours: outcome(each, world), theirs: expected[index] }));
  return {
    different: all.filter(({ ours, theirs }) => ours.text !== theirs.text),
    rendered: all.filter(({ theirs }) => theirs.error === undefined).length,
  };
}
