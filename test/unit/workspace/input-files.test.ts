import { join } from "node:path";
import { expect, test } from "vitest";
import { decodeFile } from "../../../src/sources/text.js";
import { parseIds } from "../../../src/workspace/input-files.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { makeTree } from "../../support/trees.js";

const idsIn = (text) => parseIds(decodeFile("ids", Buffer.from(text)));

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

test.each([
  ["web1  # the main one\nweb2\t#spare\n", ["web1", "web2"]],
  ["a,b\nc, d,\n", ["a", "b", "c", "d"]],
  ["---\n- a\n- '10'\n", ["a", "10"]],
])("the ids in the lines %j", (text, ids) => expect(idsIn(text)).toEqual(ids));

test.each(["a b\n", "web1:\n    True\n", "a;b\n", "web*\n"])("%j is refused at its line", (text) =>
  expect(() => idsIn(`ok\n${text}`)).toThrow(/this line is not an id at ids:2:1/),
);

function osOf(option, text) {
  const root = makeTree({ "nodes/n.yml": "pillars:\n  os: {{ grains.get('os', 'none') }}", given: text });
  return openWorkspace({ root, [option]: join(root, "given") })
    .request()
    .resolve("n")
    .pillars.get("os");
}

test.each([
  ["grains", '{"local": {"id": "n", "os": "Debian"}}'],
  ["grains", "local:\n  os: Debian\n"],
  ["grains", '{"os": "Debian", "cloud": {"id": 4}}'],
  ["grainsByNode", '{"local": {"id": "n", "os": "Debian"}}'],
  ["grainsByNode", '{\n    "m": {\n        "os": "}\\n{"\n    }\n}\n{\n    "n": {\n        "os": "Debian"\n    }\n}\n'],
  ["grainsByNode", '{"m": {"os": "Rocky"}}\r\n{"n": {"os": "Debian"}}\r\n'],
])("%s reads what Salt prints as %j", (option, text) => expect(osOf(option, text)).toBe("Debian"));

test.each(['{"n": {"os": "Debian"}}', '{"other": {"id": "other"}}', '{"m": {"saltversion": "3008"}}\n{"k": false}'])(
  "grains by node, %j, are not taken for one minion's",
  (text) => expect(() => osOf("grains", text)).toThrow(/the grains hold an entry for the minion/),
);

test.each([
  ["grains", "local:\n    ----------\n    os:\n        Debian\n", /output for people.*given:1:1/],
  ["grainsByNode", "No minions matched the target. No command was sent, no jid was assigned.\n{}\n", /found no minion/],
  ["grainsByNode", "\n", /the file is empty/],
  ["grainsByNode", '{"a": false}\nERROR: Minions returned with non-zero exit code\n', /"a" did not answer/],
])("%s refuses %j, and says why", (option, text, why) => expect(() => osOf(option, text)).toThrow(why));

test("every minion that did not answer is named", () => {
  const text = '{"a": "Minion did not return. [No response]"}\n{"n": {}}\n{"b": false}\n';
  expect(() => osOf("grainsByNode", text)).toThrow(/"a" did not answer.*given:1:2\n.*"b" did not answer.*given:3:2/);
});
