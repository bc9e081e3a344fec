import { join } from "node:path";
import { expect, test } from "vitest";
import { readIds } from "../../../src/workspace/given-files.js";
import { makeTree } from "../../support/trees.js";

const idsIn = (text) => readIds(join(makeTree({ ids: text }), "ids"));

test.each([
  ["web2\r\n\r\n# retired\r\n  web1 \r\n", ["web2", "web1"]],
  ['{"minions": ["web1"], "minions_pre": ["stranger"], "minions_rejected": ["old"]}', ["web1"]],
  ['["a", "b"]', ["a", "b"]],
  ["", []],
])("the ids in %j", (text, ids) => expect(idsIn(text)).toEqual(ids));

test.each(["Accepted Keys:\nweb1\n", "minions:\n- web1\n", '{"minions_pre": ["a"]}', "[1]"])(
  "%j is refused, and not taken for ids",
  (text) => expect(() => idsIn(text)).toThrow(/invalid-document.*ids:1:1/),
);
