import { Float, integer, type Scalar } from "../../base/values/value.js";
import type { TokenStream } from "./token-stream.js";

const ESCAPE = /\\(?:([0-7]{1,3})|(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})|([\s\S]))/g;
const LONGEST_INTEGER = 4300;
const ESCAPED = "\\'\"abfnrtv\n";
const MEANINGS = "\\'\"\x07\b\f\n\r\t\v";

function stringLiteral(stream: TokenStream): string {
  const token = stream.next();
  return token.text.slice(1, -1).replace(ESCAPE, (written, octal?: string, hex?: string, letter: string = "") => {
    if (octal !== undefined) return String.fromCharCode(Number.parseInt(octal, 8));
    const code = hex === undefined ? undefined : Number.parseInt(hex.slice(1), 16);
    if (code !== undefined && code <= 0x10ffff) return String.fromCodePoint(code);
    if (hex !== undefined || "xuUN".includes(letter) || letter > "\x7f") {
      throw stream.fault("a string holds an invalid or unsupported escape", token, "write a backslash as \\\\");
    }
    return ESCAPED.includes(letter) ? MEANINGS.charAt(ESCAPED.indexOf(letter)) : written;
  });
}

/** Reads the constant at the current token, if there is one. */
export function literal(stream: TokenStream): Scalar | undefined {
  const { type, text } = stream.current;
  if (type === "string") {
    let joined = "";
    while (stream.current.type === "string") joined += stringLiteral(stream);
    return joined;
  }
  if (type === "float") return new Float(Number(stream.next().text.replaceAll("_", "")));
  if (type === "integer") {
    if (text.length > LONGEST_INTEGER) throw stream.fault(`an integer has more than ${LONGEST_INTEGER} digits`);
    return integer(BigInt(stream.next().text.replaceAll("_", "")));
  }
  if (stream.accept("true") || stream.accept("True")) return true;
  if (stream.accept("false") || stream.accept("False")) return false;
  return stream.accept("none") || stream.accept("None") ? null : undefined;
}
