/**
 * Shell scripts, systemd units, CMake and Puppet write `${...}` and `$<...>` too. A reference that finds nothing stays
 * as text, with no warning, when it is plainly theirs. Two things must hold:
 *
 * 1. It is written as no path is: with no lower-case letter, or with an operator.
 * 2. It is not nearly a key of the node, for then it may as well be a slip.
 *
 * With the keys `DB_HOST`, `port` and `db: {host: x}`:
 *
 *     text     ${HOME}   ${1}   ${dir:-/tmp}   ${file%.txt}   $<Threads::Threads>
 *     a slip   ${DB_HSOT}   ${PORT}   ${port:-80}   ${db::host}   ${target}
 */
import { pythonStr } from "../../base/values/python.js";
import type { Key } from "../../base/values/value.js";
import { nearSpelling } from "../document/near-spelling.js";
import { Interpolation, type Reference, type Unresolved } from "../document/unresolved.js";

/** Every process has these, so a key such as `user` or `home` does not make them doubtful. */
const ENVIRONMENT = /^(?:HOME|HOSTNAME|LANG|LOGNAME|PATH|PWD|SHELL|TERM|TMPDIR|UID|USER)$/;

/** Printable ASCII, less the lower-case letters. A name in a script that has no capitals is not the shell's. */
const NO_LOWER_CASE = /^[ -`{-~]+$/;

const OPERATORS: readonly RegExp[] = [
  // A character that paths do not hold.
  /[%#^,=?!*|&;~<>()[\]{}'"]/,
  // The shell's defaults, and the scopes of Puppet and CMake.
  /:[-+: ]/,
  // A default with no colon. Keys hold dashes too, so this takes a name in capitals.
  /^[A-Z\d_]+[-+][^:]*$/,
  // A substitution, and a substring.
  /^\w+\/|^\w+:\d+:\d+$/,
  // Grafana's own variables.
  /^__[a-z]+(?:\.|:|$)/,
];

/** The keys of the map at a path of the node's pillars. Undefined where there is no map. */
export type KeysAt = (path: readonly string[]) => Iterable<Key> | undefined;

export function isForeignText(reference: Reference, keysAt: KeysAt): boolean {
  const [start] = reference.path;
  if (!reference.mayBeForeign || typeof start !== "string" || start.includes(" ?? ")) return false;
  // Where other references build the path, only an operator before them shows that it is not ours.
  const looksForeign = NO_LOWER_CASE.test(reference.fixedPath ?? "") || OPERATORS.some((each) => each.test(start));
  return looksForeign && !isNearlyAKey(start.trim(), keysAt);
}

function isNearlyAKey(text: string, keysAt: KeysAt): boolean {
  const [, name = "", rest = ""] = /^([\w.-]*\w)?(.*)$/s.exec(text) ?? [];
  if (name === "" || ENVIRONMENT.test(name)) return false;
  const keys = Array.from(keysAt([]) ?? [], pythonStr);
  if (keys.includes(name)) return !isPuppetName(rest, keysAt([name]));
  // Nobody who writes `${file%.txt}` means the key `files`, but `${prot:-80}` may well mean `port`.
  const near = /^(?:[:|]|$)/.test(rest) ? nearSpelling(name, keys) : undefined;
  if (near === undefined) return false;
  // `${SITE}` may mean `site`, but is no misspelling of `sites`.
  return near.toLowerCase() === name.toLowerCase() || NO_LOWER_CASE.test(name) === NO_LOWER_CASE.test(near);
}

/** `${nginx::params::user}` is Puppet's even beside a map `nginx`, unless the map has such a key. */
function isPuppetName(rest: string, inner: Iterable<Key> | undefined): boolean {
  const next = /^::(\w+)/.exec(rest)?.[1];
  if (next === undefined || inner === undefined) return false;
  const keys = Array.from(inner, pythonStr);
  return !keys.includes(next) && nearSpelling(next, keys) === undefined;
}

/** What such a reference gives. Those inside it still expand, as `log_dir` does in `${LOG:-$<log_dir>}`. */
export function foreignText({ written, scalar, path, fixedPath }: Reference): Unresolved {
  if (fixedPath !== undefined) return written;
  return new Interpolation(written, scalar, [written.slice(0, 2), ...path, written.slice(-1)]);
}
