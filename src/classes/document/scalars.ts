import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import type { Source } from "../../base/diagnostics/source.js";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import { type ClearScalar, Opaque, type Scalar } from "../../base/values/value.js";
import { holdsPgp } from "../../secrets/pgp-text.js";
import { Printed } from "../../template/printed.js";
import { parseData } from "../../yaml/data.js";
import type { Parsed } from "../../yaml/read.js";
import type { DocumentRules } from "./rules.js";
import { Site } from "./site.js";
import {
  AnsibleText,
  Concealed,
  Expression,
  Interpolation,
  PgpText,
  PrintedSecret,
  Reference,
  type Unresolved,
} from "./unresolved.js";

/** What the tags around a value say of every scalar in it. */
export interface Marks {
  readonly secret: boolean;
  readonly unsafe: boolean;
}

export const NO_MARKS: Marks = { secret: false, unsafe: false };

/** Compiles a map or a list that is a reference's default. */
type DefaultCompiler = (parsed: Parsed, source: Source, marks: Marks) => Unresolved;

/** No shorter text can hold the two lines around a PGP message. */
const SHORTEST_PGP = 50;

/** Whether a string is surely nothing but text. Nearly all are, so this is all the work that they cost. */
export function isPlainText(text: string): boolean {
  return !text.includes("$") && (text.length < SHORTEST_PGP || !holdsPgp(text));
}

/** Finds the references, queries and secrets in the scalars of one file. */
export class ScalarCompiler {
  constructor(
    private readonly source: Source,
    private readonly rules: DocumentRules,
    private readonly found: Diagnostic[],
    private readonly compileDefault: DefaultCompiler,
  ) {}

  compile(scalar: Scalar, offset: number, marks: Marks): Unresolved {
    if (scalar instanceof Opaque) return this.opaque(scalar, offset, marks);
    const site = new Site(
      this.source,
      offset,
      typeof scalar === "string" ? scalar : "",
      marks.secret ? "secret" : "value",
    );
    if (typeof scalar !== "string") return conceal(scalar, site);
    if (marks.unsafe) return new AnsibleText(scalar, site, "unsafe");
    return seal(scalar, this.parseOrReport(scalar, site), site);
  }

  name(text: string, offset: number): Unresolved {
    return this.parseOrReport(text, new Site(this.source, offset, text, "name"));
  }

  vault(ciphertext: string, offset: number): Unresolved {
    return new AnsibleText(ciphertext, new Site(this.source, offset, ciphertext), "vault");
  }

  /** The references that a key would hold if it were a value. */
  referencesInKey(key: string, offset: number): Reference[] {
    const site = new Site(this.source, offset, key);
    const parsed = new ScalarCompiler(this.source, this.rules, [], () => null).parseOrReport(key, site);
    const parts = parsed instanceof Interpolation ? parsed.parts : [parsed];
    return parts.filter((part) => part instanceof Reference);
  }

  /** A decrypted value is data. Only what a template printed can hold references. */
  private opaque(scalar: Opaque, offset: number, marks: Marks): Unresolved {
    const { reason, content } = scalar;
    const isText = reason === "secret" && typeof content === "string";
    const site = new Site(this.source, offset, isText ? content : "", "decrypted");
    if (!isText) return new Concealed(scalar, site);
    if (marks.unsafe) return new AnsibleText(content, site, "unsafe");
    if (!(scalar instanceof Printed && content.includes("$"))) return seal(content, content, site);
    return new PrintedSecret(content, site, (stretch) => {
      // It is parsed for one node, whose findings are not the file's.
      const compiler = new ScalarCompiler(this.source, this.rules, [], this.compileDefault);
      return seal(stretch, compiler.parse(stretch, site), site);
    });
  }

  private parseOrReport(text: string, site: Site): Unresolved {
    try {
      return this.parse(text, site);
    } catch (error) {
      this.found.push(...diagnosticsOf(error));
      return text;
    }
  }

  private parse(text: string, site: Site): Unresolved {
    if (!text.includes("$")) return text;
    return this.rules.parseText(text, {
      site,
      readDefault: (written, isData) => this.readDefault(written, site, isData),
    });
  }

  private readDefault(written: string, site: Site, isData: boolean = false): Unresolved {
    const source: Source = { file: site.source.file, text: written, position: () => site.position() };
    const parsed = parseData(source, this.rules.yaml);
    if (isData) return parsed;
    if (typeof parsed === "string") return seal(parsed, this.parse(parsed, site), site);
    return this.compileDefault(parsed, source, { secret: site.isSecret, unsafe: false });
  }
}

/** Null has nothing to hide, and merges by rules of its own. */
function conceal(scalar: ClearScalar, site: Site): Unresolved {
  return site.isSecret && scalar !== null ? new Concealed(new Opaque("secret", scalar), site) : scalar;
}

/** `parsed` is `text` with its references found. A reference knows from its site whether it is a secret. */
function seal(text: string, parsed: Unresolved, site: Site): Unresolved {
  if (parsed instanceof Interpolation) return holdsPgp(text) ? new PgpText(text, site, parsed.parts) : parsed;
  if (parsed instanceof Expression) return parsed;
  return holdsPgp(text) ? new PgpText(text, site, [text]) : conceal(text, site);
}
