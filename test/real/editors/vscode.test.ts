import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "../../support/python.js";

test("no setting of the extension lets an untrusted workspace choose what runs", () => {
  const { contributes, capabilities } = JSON.parse(readFileSync(join(PROJECT, "editors/vscode/package.json"), "utf8"));
  const settings = Object.entries<{ scope: string }>(contributes.configuration.properties);
  const ofWorkspace = settings.filter(([, { scope }]) => scope !== "machine").map(([name]) => name);
  expect(ofWorkspace).toEqual(["pillarclass.arguments"]);
  expect(capabilities.untrustedWorkspaces.restrictedConfigurations).toEqual(ofWorkspace);
});
