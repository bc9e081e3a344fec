import type { Position } from "../../base/diagnostics/diagnostic.js";
import { splitPath, valueAt } from "../../base/values/path.js";
import { compareText } from "../../base/values/python.js";
import type { Attempt } from "../../workspace/request.js";
import type { Hider } from "../hiding/hider.js";
import type { NodeSecret } from "../hiding/node-secrets.js";
import { hit } from "../tally.js";
import type { NewSecret } from "./difference.js";

/** The nodes that get a secret on the new side, and did not on the old. */
export class NewSecrets {
  private readonly byLine = new Map<string, NewSecret>();

  constructor(
    private readonly hider: Hider,
    private readonly isEdited: (file: string) => boolean,
  ) {}

  /** `old` has no node if the node is new. */
  add(old: Attempt, now: Attempt): void {
    const secrets = this.hider.node(now).secrets();
    const had = secrets.length === 0 || old.node === undefined ? [] : this.hider.node(old).secrets();
    const known = new Set(had.map(({ identity }) => identity));
    for (const { key, position: find } of secrets.filter(({ identity }) => !known.has(identity))) {
      const position = find() ?? null;
      if (this.isRenewed(key, position, old, had)) continue;
      const line = `${key} ${position?.file}:${position?.line}`;
      const secret = this.byLine.get(line) ?? { key, position, nodes: [] };
      this.byLine.set(line, secret);
      hit(secret, now.id);
    }
  }

  all(): NewSecret[] {
    return [...this.byLine.values()].sort((one, other) => compareText(one.key, other.key));
  }

  /** A password that is changed, or encrypted, where it stands reaches nobody that it did not reach before. */
  private isRenewed(key: string, position: Position | null, { node }: Attempt, had: readonly NodeSecret[]): boolean {
    if (node === undefined || valueAt(node.pillars, splitPath(key)) === undefined) return false;
    if (position === null) return true;
    const earlier = had.filter((secret) => secret.key === key);
    const staysInFile = earlier.length === 0 || earlier.some((secret) => secret.position()?.file === position.file);
    return staysInFile && this.isEdited(position.file);
  }
}
