import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import type { Source } from "../../base/diagnostics/source.js";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import { type ClearScalar, Opaque, type Scalar } from "../../base/values/value.js";
import { fragmentIn, mayBeCiphertext } from "../../secrets/fragments.js";
import { holdsPgp } from "../../secrets/pgp-text.js";
import { Printed } from "../../template/printed.js";
import { parseData } from "../../yaml/data.js";
import type { Parsed } from "../../yaml/read.js";
import type { DocumentRules } from "./rules.js";
import {
  AnsibleText,
  Concealed,
  Interpolation,
  isExpression,
  PgpText,
  PrintedSecret,
  Reference,
  type Unresolved,
} from "./unresolved.js";
import { WrittenScalar } from "./written-scalar.js";

/** What the tags around a value say of every scalar in it. */
export interface Marks {
  readonly secret: boolean;
  readonly unsafe: boolean;
}

export const NO_MARKS: Marks = { secret: false, unsafe: false };

/** Compiles a map or a list that is a reference's default. */
type DefaultCompiler = (parsed: Parsed, source: Source, marks: Marks) => Unresolved;

/** No shorter text can hold a PGP message or a value that SOPS has encrypted. */
const SHORTEST_CIPHERTEXT = 50;

/** Whether a string is surely nothing but text. Nearly all are, so this is all the work that they cost. */
export function isPlainText(text: string): boolean {
  return !text.includes("$") && (text.length < SHORTEST_CIPHERTEXT || !mayBeCiphertext(text));
}

/** Finds the references, queries and secrets in the scalars of one file. */
export class ScalarCompiler {
  constructor(
    private readonly source: Source,
    private readonly rules: DocumentRules,
    private readonly findings: Diagnostic[],
    private readonly compileDefault: DefaultCompiler,
  ) {}

  compile(value: Scalar, offset: number, marks: Marks): Unresolved {
    if (value instanceof Opaque) return this.opaque(value, offset, marks);
    const scalar = new WrittenScalar(
      this.source,
      offset,
      typeof value === "string" ? value : "",
      marks.secret ? "secret" : "value",
    );
    if (typeof value !== "string") return conceal(value, scalar);
    if (marks.unsafe) return new AnsibleText(value, scalar, "unsafe");
    const fragment = fragmentIn(value);
    if (fragment !== undefined) {
      const help = `${fragment.help}; to pass it on as data, tag it !unsafe`;
      this.findings.push(diagnostic("error", "decrypt", fragment.message, [scalar.position()], help));
    }
    return seal(value, this.parseOrReport(value, scalar), scalar);
  }

  name(text: string, offset: number): Unresolved {
    return this.parseOrReport(text, new WrittenScalar(this.source, offset, text, "name"));
  }

  vault(ciphertext: string, offset: number): Unresolved {
    return new AnsibleText(ciphertext, new WrittenScalar(this.source, offset, ciphertext), "vault");
  }

  /** The references that a key would hold if it were a value. */
  referencesInKey(key: string, offset: number): Reference[] {
    const scalar = new WrittenScalar(this.source, offset, key);
    const parsed = new ScalarCompiler(this.source, this.rules, [], () => null).parseOrReport(key, scalar);
    const parts = parsed instanceof Interpolation ? parsed.parts : [parsed];
    return parts.filter((part) => part instanceof Reference);
  }

  /** A decrypted value is data. Only what a template printed can hold references. */
  private opaque(value: Opaque, offset: number, marks: Marks): Unresolved {
    const { reason, content } = value;
    const isText = reason === "secret" && typeof content === "string";
    const scalar = new WrittenScalar(this.source, offset, isText ? content : "", "decrypted");
    if (!isText) return new Concealed(value, scalar);
    if (marks.unsafe) return new AnsibleText(content, scalar, "unsafe");
    if (!(value instanceof Printed && content.includes("$"))) return seal(content, content, scalar);
    return new PrintedSecret(content, scalar, (stretch) => {
      // It is parsed for one node, whose findings are not the file's.
      const compiler = new ScalarCompiler(this.source, this.rules, [], this.compileDefault);
      return seal(stretch, compiler.parse(stretch, scalar), scalar);
    });
  }

  private parseOrReport(text: string, scalar: WrittenScalar): Unresolved {
    try {
      return this.parse(text, scalar);
    } catch (error) {
      this.findings.push(...diagnosticsOf(error));
      return text;
    }
  }

  private parse(text: string, scalar: WrittenScalar): Unresolved {
    if (!text.includes("$")) return text;
    return this.rules.parseText(text, {
      scalar,
      readDefault: (written, isData) => this.readDefault(written, scalar, isData),
    });
  }

  private readDefault(written: string, scalar: WrittenScalar, isData: boolean = false): Unresolved {
    const source: Source = { file: scalar.source.file, text: written, position: () => scalar.position() };
    const parsed = parseData(source, this.rules.yaml);
    if (isData) return parsed;
    if (typeof parsed === "string") return seal(parsed, this.parse(parsed, scalar), scalar);
    return this.compileDefault(parsed, source, { secret: scalar.isSecret, unsafe: false });
  }
}

/** Null has nothing to hide, and merges by rules of its own. */
function conceal(value: ClearScalar, scalar: WrittenScalar): Unresolved {
  return scalar.isSecret && value !== null ? new Concealed(new Opaque("secret", value), scalar) : value;
}

/** `parsed` is `text` with its references found. A reference knows from its scalar whether it is a secret. */
function seal(text: string, parsed: Unresolved, scalar: WrittenScalar): Unresolved {
  if (parsed instanceof Interpolation) return holdsPgp(text) ? new PgpText(text, scalar, parsed.parts) : parsed;
  if (isExpression(parsed)) return parsed;
  return holdsPgp(text) ? new PgpText(text, scalar, [text]) : conceal(text, scalar);
}
