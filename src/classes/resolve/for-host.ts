/** The last step for a host, which must receive no `Opaque`. expand/unsealer.ts says which values are one until now. */

import { type Diagnostic, diagnostic, type Position } from "../../base/diagnostics/diagnostic.js";
import { opacityOf } from "../../base/values/opacity.js";
import { joinPath } from "../../base/values/path.js";
import { pythonStr } from "../../base/values/python.js";
import { isList, isScalar, Opaque, type Value, type ValueMap } from "../../base/values/value.js";
import type { RequestMode } from "../../template/request-mode.js";
import { isVault } from "../expand/unsealer.js";

function stillEncrypted(path: readonly string[], positions: readonly Position[]): Diagnostic {
  const message = `"${joinPath(path)}" holds a PGP message, and nothing will decrypt it`;
  const help = "set gpg_keydir where pillarclass is configured; to pass the message on as data, tag it !unsafe";
  return diagnostic("error", "decrypt", message, positions, help);
}

/**
 * Ansible takes text that it must not render, and a vault's ciphertext, each as a map with one key. A PGP message is
 * passed on only below a key that the host decrypts itself, and is otherwise reported.
 */
export function forHost(
  pillars: ValueMap,
  { hostDecrypts = [] }: RequestMode,
  positionsAt: (path: readonly string[]) => Position[],
  report: (fault: Diagnostic) => void,
): ValueMap {
  const open = (value: Opaque, path: readonly string[]): Value => {
    const { reason, content } = value;
    if (reason === "secret") return typeof content === "string" ? new Map([["__ansible_unsafe", content]]) : content;
    if (isVault(value)) return new Map([["__ansible_vault", content]]);
    const isDecryptedLater = hostDecrypts.some((above) => above.every((key, index) => key === path[index]));
    if (reason === "encrypted" && !isDecryptedLater) report(stillEncrypted(path, positionsAt(path)));
    return content;
  };
  const convert = (value: Value, path: readonly string[]): Value => {
    if (value instanceof Opaque) return open(value, path);
    if (isScalar(value) || opacityOf(value) === "clear") return value;
    if (isList(value)) return value.map((item, index) => convert(item, [...path, String(index)]));
    return new Map(Array.from(value, ([key, item]) => [key, convert(item, [...path, pythonStr(key)])]));
  };
  return convert(pillars, []) as ValueMap;
}
