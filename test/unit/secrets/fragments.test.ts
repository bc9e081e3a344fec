import { expect, test } from "vitest";
import { fragmentIn } from "../../../src/secrets/fragments.js";
import { PGP_BEGIN, PGP_END } from "../../../src/secrets/pgp-text.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { plainTree } from "../../support/trees.js";
import { attempt } from "../classes/support.js";

const ARMOUR = `\nVersion: GnuPG v1\n\n${"hQEM".repeat(16)}\nAw2B\n=Eqsm\n`;
const WHOLE = PGP_BEGIN + ARMOUR + PGP_END;
const SOPS = "ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]";

const FRAGMENTS = [
  [PGP_BEGIN + ARMOUR, `lacks the line ${PGP_END}`],
  [PGP_BEGIN + ARMOUR + PGP_END.slice(0, -1), `lacks the line ${PGP_END}`],
  [WHOLE.slice(1), `lacks the line ${PGP_BEGIN}`],
  [`${WHOLE}\n${PGP_BEGIN}${ARMOUR}`, `lacks the line ${PGP_END}`],
  [SOPS, "has no sops section"],
];

test.each(FRAGMENTS)("%j fails its node, unless it is tagged as data", (text, message) => {
  const { faults, diagnostics } = attempt(`pillars:\n  a: ${JSON.stringify(text)}`);
  expect(faults).toEqual(["error decrypt nodes/n.yml:2"]);
  expect(diagnostics[0].message).toContain(message);
  expect(attempt(`pillars:\n  a: !unsafe ${JSON.stringify(text)}`).pillars).toEqual({ a: text });
});

test.each([WHOLE, `grep -e '${PGP_BEGIN}' /etc/secrets`, `a: ${SOPS}\nsops: {}\n`])("%j is no fragment", (text) => {
  expect(fragmentIn(text)).toBeUndefined();
});

test("a plain pillar gives Salt no part of a message, even through the gpg renderer or decrypt_pillar", () => {
  const sls = `#!yaml|gpg\na: ${JSON.stringify(PGP_BEGIN + ARMOUR)}`;
  const root = plainTree({ "top.sls": "base: {'*': [a]}", "a.sls": sls, "pillarclass.yml": "decrypt_pillar: [a]" });
  const { diagnostics } = openWorkspace({ root }).request({ refusesCiphertext: true, hostDecrypts: [] }).attempt("n");
  expect(diagnostics).toMatchObject([
    { code: "decrypt", message: expect.stringContaining("lacks the line"), positions: [{ file: "a.sls", line: 2 }] },
  ]);
});
