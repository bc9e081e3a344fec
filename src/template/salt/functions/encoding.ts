import { SourceFile } from "../../../base/diagnostics/source.js";
import { diagnosticsOf } from "../../../base/diagnostics/tree-error.js";
import type { Format } from "../../../jinja/library/library.js";
import type { Definitions } from "../../../jinja/python/builtins.js";
import { fail, scanned } from "../../../jinja/python/fuel.js";
import { dumpJson } from "../../../jinja/python/json.js";
import { type Named, type PyValue, truthy, unmarked } from "../../../jinja/python/objects.js";
import { asText } from "../../../jinja/python/text.js";
import { copyData } from "../../../jinja/runtime/copy-on-write.js";
import { parseWith } from "../../../jinja/runtime/files.js";
import { parseData } from "../../../yaml/data.js";
import { parseJson } from "../../../yaml/json-data.js";
import { dumpYaml, YAML_WIDTH } from "../filters/yaml-dump.js";
import { bytesOf, decodeBase64, hexDigest, hmacSha256 } from "../hashes.js";
import { type CallScope, needsSalt } from "./scope.js";

/** The serializer's name and its input, which may be given by position or by name, and the remaining options. */
function serializerCall(args: readonly PyValue[], named: Named, inputName: string): [PyValue, PyValue, Named] {
  const options = new Map(named);
  const [serializer = options.get("serializer"), input = options.get(inputName), ...extra] = args;
  if (serializer === undefined || input === undefined || extra.length > 0) {
    fail(`the function takes (serializer, ${inputName}), and options by name`);
  }
  options.delete("serializer");
  options.delete(inputName);
  return [unmarked(serializer), input, options];
}

function allowOnly(options: Named, known: readonly string[]): void {
  const other = Array.from(options.keys()).find((name) => !known.includes(name));
  if (other !== undefined) needsSalt(`the option ${other}`);
}

function serialize(_scope: CallScope, args: readonly PyValue[], named: Named): string {
  const [serializer, value, options] = serializerCall(args, named, "obj");
  if (serializer === "json") {
    allowOnly(options, ["sort_keys", "indent"]);
    return dumpJson(value, truthy(options.get("sort_keys") ?? false), options.get("indent") ?? null);
  }
  if (serializer !== "yaml") needsSalt("a serializer other than json and yaml");
  allowOnly(options, ["default_flow_style"]);
  const flowStyle = options.get("default_flow_style") ?? null;
  return dumpYaml(value, { flowStyle, width: YAML_WIDTH, allowsUnicode: false, keepsOrder: false });
}

function deserialize(_scope: CallScope, args: readonly PyValue[], named: Named): PyValue {
  const [serializer, text, options] = serializerCall(args, named, "stream_or_string");
  if (serializer !== "json" && serializer !== "yaml") needsSalt("a serializer other than json and yaml");
  allowOnly(options, []);
  const format: Format = serializer === "json" ? parseJson : (source) => parseData(source, "pyyaml");
  try {
    return copyData(parseWith(format, new SourceFile("", asText(text))) as PyValue) as PyValue;
  } catch (error) {
    needsSalt(`text that it cannot read (${diagnosticsOf(error)[0]?.message})`);
  }
}

function base64Decode(_scope: CallScope, text: PyValue): string {
  if (/=\s*[^=\s]/.test(scanned(asText(text)))) needsSalt("base64 that goes on after its padding");
  return decodeBase64(text) ?? needsSalt("bytes that are not UTF-8");
}

function digest(_scope: CallScope, text: PyValue, checksum: PyValue = "md5"): string {
  const algorithm = asText(checksum);
  if (!["md5", "sha256", "sha512"].includes(algorithm)) fail('"hashutil.digest" takes md5, sha256 or sha512');
  return hexDigest(algorithm, text);
}

/** Functions that turn a value into a string, or back. */
export const ENCODING: Definitions<CallScope> = {
  "hashutil.base64_b64decode|hashutil.base64_decodestring(instr)": base64Decode,
  "hashutil.base64_b64encode(instr)": (_, text) => bytesOf(text).toString("base64"),
  "hashutil.base64_encodestring(instr)": (_, text) =>
    bytesOf(text)
      .toString("base64")
      .replace(/.{1,76}/g, "$&\n"),
  "hashutil.digest(instr, checksum?)": digest,
  "hashutil.hmac_compute(string, shared_secret)": (_, text, key) => hmacSha256(text, key, "hex"),
  "hashutil.hmac_signature(string, shared_secret, challenge_hmac)": (_, text, key, challenge) =>
    hmacSha256(text, key, "base64") === asText(challenge),
  "hashutil.md5_digest(instr)": (_, text) => hexDigest("md5", text),
  "hashutil.sha256_digest(instr)": (_, text) => hexDigest("sha256", text),
  "hashutil.sha512_digest(instr)": (_, text) => hexDigest("sha512", text),
  "slsutil.boolstr(value, true?, false?)": (_, value, yes = "true", no = "false") => (truthy(value) ? yes : no),
  "slsutil.deserialize": { variadic: deserialize },
  "slsutil.serialize": { variadic: serialize },
};
