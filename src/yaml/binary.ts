/**
 * Bytes, as `!!binary` gives them.
 *
 * On the way to a minion, Salt turns bytes that are UTF-8 into text, so those are plain text here too. Any others are
 * held as Python's `surrogateescape` holds them: each byte past ASCII is a lone surrogate, from U+DC80 to U+DCFF. No
 * other text can hold one, so bytes need no type of their own, and merge and compare as any scalar does.
 */
import { isUtf8 } from "node:buffer";

const ESCAPED_BYTE = /([\udc80-\udcff])/u;
const ESCAPE_BASE = 0xdc00;

export function textOfBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes
    .toString("latin1")
    .replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(ESCAPE_BASE + byte.charCodeAt(0)));
}

/** Whether a string stands for bytes that are not UTF-8. */
export function holdsBytes(text: string): boolean {
  return ESCAPED_BYTE.test(text);
}

/** What a minion would write to a file for this string. */
export function bytesOfText(text: string): Buffer {
  const parts = text.split(ESCAPED_BYTE);
  return Buffer.concat(
    parts.map((part, index) => (index % 2 === 0 ? Buffer.from(part) : Buffer.of(part.charCodeAt(0) - ESCAPE_BASE))),
  );
}

/** Undefined for text that is not base 64. Salt drops the stray characters from that, and so loses data. */
export function binaryScalar(written: string): string | undefined {
  const base64 = written.replace(/\s+/g, "").replace(/={1,2}$/, "");
  if (/[^A-Za-z\d+/]/.test(base64) || base64.length % 4 === 1) return undefined;
  return textOfBytes(Buffer.from(base64, "base64"));
}
