/**
 * Tells a copy of a secret from a value that holds the same common word by chance. With `password: admin`, the value
 * `app/${password}` is a copy, and `user: admin` is not. It reads the trace that `explain` shows, and where that says
 * nothing it takes the value for a copy.
 */

import type { Position } from "../../base/diagnostics/diagnostic.js";
import { describePosition } from "../../base/diagnostics/render.js";
import { equal } from "../../base/values/equality.js";
import { joinPath } from "../../base/values/path.js";
import { pythonStr } from "../../base/values/python.js";
import type { Key, Scalar, Value } from "../../base/values/value.js";
import type { Hop, Origin, Statement } from "../../model/trace.js";
import type { Attempt } from "../../workspace/request.js";
import { type HeldSecret, isSure, textOf } from "./held-secrets.js";
import type { KeyRules } from "./key-trail.js";
import type { SavedFiles } from "./saved-files.js";
import { literalPart, namesReadIn, stretchAt } from "./source-lines.js";

function timesIn(text: string, word: string): number {
  return text.split(word).length - 1;
}

export class Copies {
  private readonly traced = new Map<string, readonly Origin<Value>[]>();

  constructor(
    private readonly attempts: readonly Attempt[],
    private readonly rules: KeyRules,
    private readonly files: SavedFiles,
  ) {}

  /** Whether `value`, which is at `path` and holds the secret's text, got it from that secret. */
  isCopy(value: Scalar, path: readonly Key[], secret: HeldSecret): boolean {
    const alike = this.originsUnder(path.slice(0, 1)).filter((origin) => equal(origin.value, value));
    const key = joinPath(path);
    // An entry's index in a report need not be the one in the node.
    const here = alike.filter((origin) => origin.key === key);
    const origins = here.length > 0 ? here : alike;
    const hasIt = ({ setBy, hops }: Origin<Value>): boolean =>
      [setBy, ...hops].some((line) => this.gives(line, secret));
    return origins.length === 0 || origins.some(hasIt);
  }

  /** Whether one line on the way to a value brings the secret in. */
  gives(line: Statement<Value> & Partial<Hop<Value>>, secret: HeldSecret): boolean {
    const { position, exporter, fromHost, reference = "" } = line;
    const written = textOf(line.written);
    const { broughtBy } = secret;
    if (broughtBy === "query") return exporter !== undefined && written.includes(secret.text);
    if (position !== null && this.linesOf(secret).includes(describePosition(position))) return true;
    if (!written.includes(secret.text)) return false;
    if (fromHost || position === null) return this.rules.hidesUnder(namesReadIn(reference));
    return this.stretchesAt(position).some((stretch) => {
      if (timesIn(literalPart(stretch), secret.text) >= timesIn(written, secret.text)) return false;
      const isAlias = stretch.startsWith("*");
      const isTracked = secret.kind === "name" && broughtBy === undefined;
      return isAlias || !isTracked || this.rules.hidesUnder(namesReadIn(stretch));
    });
  }

  /** The origins of the leaf at a path, on each side that has it. */
  originsAt(path: readonly Key[]): Origin<Value>[] {
    const key = joinPath(path);
    return this.originsUnder(path.slice(0, 1)).filter((origin) => origin.key === key);
  }

  private stretchesAt(position: Position): string[] {
    const states = this.files.at(position);
    return states.length === 0 ? [""] : states.map(({ lines }) => stretchAt(lines, position));
  }

  /** In `password: ${word}`, the line of `word` is the secret's too. */
  private linesOf(secret: HeldSecret): string[] {
    const own = this.originsAt(secret.path).filter(({ value }) => textOf(value) === secret.text);
    const lines = own.flatMap(({ setBy, hops }) => [setBy, ...(isSure(secret) ? hops : [])]);
    return [secret.position(), ...lines.map(({ position }) => position)].flatMap((position) =>
      position ? describePosition(position) : [],
    );
  }

  private originsUnder(path: readonly Key[]): readonly Origin<Value>[] {
    const key = joinPath(path);
    let origins = this.traced.get(key);
    if (origins === undefined) {
      const resolved = this.attempts.filter(({ node }) => node !== undefined);
      origins = resolved.flatMap(({ resolution }) => resolution?.trace(path.map(pythonStr)).origins ?? []);
      this.traced.set(key, origins);
    }
    return origins;
  }
}
