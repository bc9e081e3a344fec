import { type PyValue, Stream } from "../python/objects.js";
import { someWithin } from "./contents.js";

/**
 * Follows secrets through one render. The template works on the real values, so this can never change its text.
 *
 * - An expression is secret if it picked up a known secret, or computed with something that holds one.
 * - When a secret expression is stored, in a variable, a list or an argument, its value becomes a known secret.
 * - A condition passes nothing on.
 *
 * In `{% set url = db.host ~ db.password %}{{ url }} {{ db.host }}`, reading `password` sets `touched`, the `set` adds the
 * joined text to the known secrets, and reading `url` sets `touched` again. `db.host` is not known, so it stays clear.
 *
 * A string has no identity, so a value that merely equals a secret counts as one. That errs on the safe side.
 */
export class Secrets {
  /** Whether the expression being evaluated has used a secret so far. */
  touched = false;
  private readonly known = new Set<PyValue>();

  get any(): boolean {
    return this.known.size > 0;
  }

  has(value: PyValue): boolean {
    return this.known.size > 0 && this.known.has(value);
  }

  /** Makes a secret of the value, and of all that it holds. */
  add(value: PyValue): void {
    someWithin(value, (part) => {
      this.known.add(part);
      return false;
    });
  }

  /** An item or attribute of a secret is a secret. */
  tookPart(owner: PyValue, part: PyValue): void {
    if (!this.any) return;
    if (owner instanceof Stream && owner.awaitsSecrets) {
      owner.awaitsSecrets = false;
      if (this.isWithin(owner)) this.known.add(owner);
    }
    if (this.known.has(owner)) this.add(part);
  }

  /** The expression has got hold of this value, but has not looked inside it. */
  pickedUp(value: PyValue): void {
    if (this.has(value)) this.touched = true;
  }

  /** The expression has computed something from this value, and from all that it holds. */
  computedWith(value: PyValue): void {
    this.touched ||= this.isWithin(value);
  }

  isWithin(value: PyValue): boolean {
    return someWithin(value, (part) => this.known.has(part));
  }
}
