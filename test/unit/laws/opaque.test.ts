import fc from "fast-check";
import { expect, test } from "vitest";
import { toJson } from "../../../src/base/values/json.js";
import { contentOf, opacityOf } from "../../../src/base/values/opacity.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { seeded } from "../../support/seeded.js";
import { makeTree, tempFolder } from "../../support/trees.js";
import { filesOf, fileText, nodeId, treeModel } from "./model.js";

test("A host never gets an Opaque, a report never a secret in clear, and marking changes no value", () => {
  const [plainFolder, markedFolder] = [tempFolder(), tempFolder()];
  const requests = fc.array(fc.tuple(nodeId, fc.boolean()), { minLength: 2, maxLength: 8 });
  // Every "c" is a secret, and so is each reference of one form.
  const marked = (file) => fileText(file).replace(/(?<=[:-]|&anchored) ("c"|\$<.*|t-\$<.*)$/gm, " !secret $1");
  const property = fc.property(treeModel, requests, (model, asked) => {
    const plain = openWorkspace({ root: makeTree(filesOf(model), plainFolder) });
    // One engine serves both kinds of request, so that each meets what the other has left in the caches.
    const engine = openWorkspace({ root: makeTree(filesOf(model, marked), markedFolder) });
    for (const [id, forReport] of asked) {
      const { pillars } = engine.request({ forReport }).resolve(id);
      if (forReport) expect(toJson(pillars)).not.toMatch(/"(?:t-)?c"/);
      else expect(opacityOf(pillars)).toBe("clear");
      expect(toJson(contentOf(pillars))).toBe(toJson(plain.request().resolve(id).pillars));
    }
  });
  fc.assert(property, seeded(60));
});
