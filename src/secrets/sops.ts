import { library } from "../base/libraries/library.js";
import { LIMITS } from "../base/values/limits.js";
import { type ClearScalar, Float, integer } from "../base/values/value.js";
import { type ProgramRun, runShell } from "../sources/program.js";
import { Failure, missingProgram, unfinished } from "./failure.js";
import { restrictKeys } from "./sops-keys.js";

/** The real value of each `ENC[...]` in one file. */
export type Plaintexts = ReadonlyMap<string, ClearScalar>;

/** Before 3.10 sops reads only a named file, and it cannot open /dev/stdin on the socket that Node gives it. */
const COMMAND = 'cat | sops --decrypt --input-type yaml --output-type "$1" /dev/stdin';

/** From here on, the JSON of sops prints a whole number as a float. */
const FIRST_WITH_EXPONENT = 1e21;

const CANNOT_PRINT = 4;
const NO_DATA_KEY = 128;
const NO_SUCH_COMMAND = 127;
const NOT_EXECUTABLE = 126;
/** A value, or the MAC itself, does not decrypt; the MAC differs; there is none. */
const TAMPERED = [24, 25, 51, 52];

/** With none of these, the gpg that sops may run has nowhere to ask for a passphrase. */
const PROMPT_VARIABLES = ["GPG_TTY", "DISPLAY", "WAYLAND_DISPLAY"];

/** The type that SOPS has noted in an encrypted value, or undefined for any other value. */
export function encryptedType(value: unknown): string | undefined {
  if (typeof value !== "string") return undefined;
  return /^ENC\[AES256_GCM,data:[^,]*,iv:[^,]*,tag:[^,]*,type:(\w+)\]/.exec(value)?.[1];
}

export interface SopsAccess {
  readonly ageKeyFile: string | undefined;
  /** Globs for the remote keys that sops may use. Undefined lets it use any. */
  readonly keyServices: readonly string[] | undefined;
}

export function decryptFile(text: string, access: SopsAccess, timeoutMs: number): Plaintexts | Failure {
  const { ageKeyFile, keyServices } = access;
  const given = keyServices === undefined ? { text, withheld: new Set<string>() } : restrictKeys(text, keyServices);
  if (given === undefined) {
    return new Failure("damaged", "the sops section of this file cannot be read", "write the file again with sops");
  }
  const env: NodeJS.ProcessEnv = { ...process.env, SOPS_DISABLE_VERSION_CHECK: "1" };
  for (const name of PROMPT_VARIABLES) delete env[name];
  if (ageKeyFile !== undefined) env.SOPS_AGE_KEY_FILE = ageKeyFile;
  const options = { env, input: given.text, timeoutMs, maxBytes: 2 * LIMITS.fileBytes, unattended: true };
  const decryptTo = (format: string): ProgramRun => runShell(["-c", COMMAND, "sh", format], options);
  // The YAML of sops garbles some strings, such as one that starts with a tab. Its JSON is exact, but has no infinity.
  let run = decryptTo("json");
  if (run.outcome === "exited" && run.status === CANNOT_PRINT) run = decryptTo("yaml");
  if (run.outcome !== "exited") return unfinished("sops", run, timeoutMs);
  if (run.status !== 0) return failureOf(run.status, given.withheld);
  const plaintexts = new Map<string, ClearScalar>();
  const decrypted = syntaxOf(run.stdout.toString());
  if (decrypted !== undefined && pair(syntaxOf(text), decrypted, plaintexts)) return plaintexts;
  const help = "keep one YAML document in the file, and encode binary values as base64";
  return new Failure("damaged", "sops gave values that a pillar cannot hold", help);
}

/** What sops prints is never passed on: for a bad MAC it is a hash of the plaintext. */
function failureOf(status: number | null, withheld: ReadonlySet<string>): Failure {
  if (status === NO_SUCH_COMMAND) return missingProgram("sops", "it is not on the PATH");
  if (status === NOT_EXECUTABLE) return missingProgram("sops", "it is not executable");
  const seeWhy = '"sops --decrypt" on the file says more';
  const isTampered = status !== null && TAMPERED.includes(status);
  if (withheld.size > 0 && !isTampered) {
    const message = `no allowed key opens this file, and sops_key_services does not allow its key in ${[...withheld].join(" or ")}`;
    return new Failure("missing-key", message, "list that key in the stanza, or add an age or PGP key to the file");
  }
  if (status === NO_DATA_KEY) {
    const help = `set SOPS_AGE_KEY_FILE, or sops_age_key_file in Salt's stanza, which replaces it; ${seeWhy}`;
    return new Failure("missing-key", "sops has no key for this file", help);
  }
  if (isTampered) {
    const help = "it was edited or merged without sops: restore it, and make the change with sops";
    return new Failure("damaged", "the file does not match its SOPS MAC", help);
  }
  return new Failure("damaged", `sops cannot read this file (exit status ${status})`, seeWhy);
}

/** Every scalar stays a string, since SOPS has noted its type and YAML's guess could be another. */
function syntaxOf(text: string): unknown {
  const { parseDocument } = library("yaml");
  const { errors, contents } = parseDocument(text, { schema: "failsafe", uniqueKeys: false, prettyErrors: false });
  return errors.length > 0 ? undefined : contents;
}

/** Walks the file and its decrypted form side by side. False if their shapes differ. */
function pair(saved: unknown, decrypted: unknown, plaintexts: Map<string, ClearScalar>): boolean {
  const { isMap, isScalar, isSeq } = library("yaml");
  // As written, since the value of a merge key is a symbol.
  const nameOf = (key: unknown): string | undefined => (isScalar(key) ? key.source : undefined);
  if (saved === undefined) return false;
  if (isMap(saved)) {
    if (!isMap(decrypted)) return false;
    const byKey = new Map(saved.items.map(({ key, value }) => [nameOf(key), value]));
    return decrypted.items.every(({ key, value }) => pair(byKey.get(nameOf(key)), value, plaintexts));
  }
  if (isSeq(saved)) {
    const entries = saved.items.filter((entry) => !isScalar(entry) || encryptedType(entry.value) !== "comment");
    if (!isSeq(decrypted) || decrypted.items.length !== entries.length) return false;
    return entries.every((entry, index) => pair(entry, decrypted.items[index], plaintexts));
  }
  const type = isScalar(saved) ? encryptedType(saved.value) : undefined;
  if (!isScalar(saved) || type === undefined) return true;
  if (!isScalar(decrypted)) return false;
  const [ciphertext, text] = [String(saved.value), String(decrypted.value)];
  // It is unchanged under a key that SOPS does not encrypt, where it is only a string that looks encrypted.
  const isUnchanged = text === ciphertext;
  plaintexts.set(ciphertext, isUnchanged ? (plaintexts.get(ciphertext) ?? text) : typed(text, type));
  return isUnchanged || type !== "str" || Buffer.byteLength(text) === encryptedBytes(ciphertext);
}

/** A ciphertext is as long as its plaintext. That shows up a string that sops has altered, as it does with binary data. */
function encryptedBytes(ciphertext: string): number {
  return Buffer.byteLength(/data:([^,]*)/.exec(ciphertext)?.[1] ?? "", "base64");
}

function typed(text: string, type: string): ClearScalar {
  if (type === "int") return integer(BigInt(text));
  if (type !== "float") return type === "bool" ? text === "true" : text;
  // `sops set` and JSON files make a float of every number, and sops prints a whole one as an integer.
  const number = Number(text.replace(".inf", "Infinity"));
  return Number.isInteger(number) && Math.abs(number) < FIRST_WITH_EXPONENT
    ? integer(BigInt(number))
    : new Float(number);
}
