import { execSync } from "node:child_process";
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";
import { notices } from "./notices.js";
import { buildValidators } from "./validators.js";

rmSync("dist", { recursive: true, force: true });
const inValidators = buildValidators();

// Bundled, because loading the dependencies file by file would double the time of a start.
const { metafile } = buildSync({
  entryPoints: {
    ansible: "src/cli/ansible-main.ts",
    cli: "src/cli/main.ts",
    index: "src/index.ts",
    "salt-engine": "src/hosts/salt/engine-main.ts",
    "salt-watchdog": "src/hosts/salt/watchdog.ts",
  },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: ["@hpcc-js/wasm-graphviz"],
  // yaml's build for Node reads process.env for every token. Its other build is the same code without that.
  alias: { yaml: "./node_modules/yaml/browser/index.js" },
  // The CommonJS dependencies call `require` for Node's own modules.
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
  metafile: true,
  logLevel: "warning",
});

buildSync({
  entryPoints: ["src/libraries/*.cjs"],
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
  bundle: true,
  platform: "node",
  alias: { yaml: "./node_modules/yaml/browser/index.js" },
});

execSync("tsc --project tsconfig.types.json", { stdio: ["ignore", 2, 2] });
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", notices([...inValidators, ...Object.keys(metafile.inputs)]));
cpSync("src/hosts/salt/python", "dist/salt", { recursive: true, filter: (path) => !path.includes("__pycache__") });
