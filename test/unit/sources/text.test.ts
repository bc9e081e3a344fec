import { expect, test } from "vitest";
import { decodeFile } from "../../../src/sources/text.js";

const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${"0".repeat(64)}\nsize 1200\n`;

test.each([
  [POINTER, "Git LFS"],
  [POINTER.replaceAll("\n", "\r\n"), "Git LFS"],
  ["\0GITCRYPT\0abc", "git-crypt"],
  ["\0GITCRYPT\0\xff\xfe", "git-crypt"],
])("what git keeps in the place of a file is refused by name: %j", (bytes, name) => {
  expect(() => decodeFile("site.crt", Buffer.from(bytes, "latin1"))).toThrow(name);
});

test("a file that only quotes a pointer is text", () => {
  expect(decodeFile("notes", Buffer.from(`# A pointer:\n${POINTER}`)).text).toContain("oid");
});
