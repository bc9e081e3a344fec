// Builds the VS Code extension as pillarclass-VERSION.vsix, in the project's folder.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { buildSync } from "esbuild";
import project from "../package.json" with { type: "json" };
import { notices } from "./notices.js";

const SOURCE = "editors/vscode";
/** Only this script needs it, and it would more than double what `npm ci` installs. Its version 4 needs Node 22. */
const VSCE = "@vscode/vsce@3.9.2";

const folder = mkdtempSync(join(tmpdir(), "vsix-"));
try {
  const { metafile } = buildSync({
    entryPoints: [join(SOURCE, "extension.ts")],
    outfile: join(folder, "extension.cjs"),
    external: ["vscode"],
    bundle: true,
    minify: true,
    format: "cjs",
    platform: "node",
    target: "node20",
    metafile: true,
  });
  writeFileSync(join(folder, "THIRD-PARTY-NOTICES.txt"), notices(Object.keys(metafile.inputs)));
  for (const file of ["README.md", "sls.tmLanguage.json"]) cpSync(join(SOURCE, file), join(folder, file));
  cpSync("LICENSE", join(folder, "LICENSE"));
  const manifest: object = JSON.parse(readFileSync(join(SOURCE, "package.json"), "utf8"));
  writeFileSync(join(folder, "package.json"), JSON.stringify({ ...manifest, version: project.version }, null, 2));
  writeFileSync(join(folder, ".vscodeignore"), "");
  const out = resolve(`pillarclass-${project.version}.vsix`);
  const command = ["package", "--no-dependencies", "--allow-missing-repository", "--out", out];
  execFileSync("npx", ["--yes", "--ignore-scripts", VSCE, ...command], { cwd: folder, stdio: "inherit" });
} finally {
  rmSync(folder, { recursive: true, force: true });
}
