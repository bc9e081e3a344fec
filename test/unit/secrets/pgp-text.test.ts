import { expect, test } from "vitest";
import { holdsPgp, replaceBlocks } from "../../../src/secrets/pgp-text.js";

const BEGIN = "-----BEGIN PGP MESSAGE-----";
const END = "-----END PGP MESSAGE-----";
const inside = (block: string) => block.slice(BEGIN.length, -END.length);

test("each block is replaced, and only the string's last newlines go", () => {
  expect(replaceBlocks(`a ${BEGIN}x\n${END}\n${BEGIN}y\n${END}\n`, inside)).toBe("a x\n\ny");
});

test.each(["plain\n", `${BEGIN}\n`, `${END}${BEGIN}\n`])("%j has no block, and keeps its newline", (text) => {
  expect([holdsPgp(text), replaceBlocks(text, inside)]).toEqual([false, text]);
});
