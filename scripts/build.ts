// Builds dist/. Every dependency is bundled, so dist/ runs with no node_modules beside it.
//
//   cli.js, ansible.js, ...   launchers: they check Node's version, and start a program of the bundle
//   index.js                  the library: the bundle's exports, with no launcher and no code cache
//   pillarclass.cjs           all of src/; a module runs only once a program needs it
//   yaml.cjs, ajv.cjs, ...    the libraries that are loaded on first use
//
// It is all CommonJS, since Node takes longer to start an ES module, and gives it no code cache.
import { execSync } from "node:child_process";
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { generatedFrom } from "./generate.js";
import { notices } from "./notices.js";

const PROGRAMS = {
  cli: "./src/hosts/cli/main.ts",
  ansible: "./src/hosts/ansible/main.ts",
  "salt-engine": "./src/hosts/salt/engine-main.ts",
  "git-fetch": "./src/sources/git/fetch-main.ts",
  "lsp-worker": "./src/hosts/lsp/worker-main.ts",
};
const LIBRARY = "./src/index.ts";
const GRAPHVIZ = "@hpcc-js/wasm-graphviz";

const COMMON = {
  bundle: true,
  format: "cjs",
  platform: "node",
  target: "node18.19",
  metafile: true,
  logLevel: "warning",
} as const satisfies BuildOptions;

const BUNDLE = {
  ...COMMON,
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
  sourcemap: true,
  // `import()` would start the loader of ES modules, which the code cache's scripts cannot reach.
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "bundleUrl" },
  banner: { js: '"use strict"; const bundleUrl = require("node:url").pathToFileURL(__filename).href;' },
  alias: {
    "node:module": "./scripts/bundled-require.cjs",
    // Its main build finds its own parts at run time, which a bundle cannot do.
    "jsonc-parser": "./node_modules/jsonc-parser/lib/esm/main.js",
  },
} as const satisfies BuildOptions;

const graphvizApart: Plugin = {
  name: "graphviz-apart",
  setup: ({ onResolve }) =>
    onResolve({ filter: new RegExp(`^${GRAPHVIZ}$`) }, () => ({ path: "./graphviz.cjs", external: true })),
};

function fromText(contents: string): Pick<BuildOptions, "stdin"> {
  return { stdin: { contents, resolveDir: "." } };
}

/** Gives the files that it bundled. */
async function buildPrograms(): Promise<string[]> {
  const starts = Object.entries({ ...PROGRAMS, index: LIBRARY }).map(
    ([name, file]) => `exports["${name}"] = () => require("${file}");`,
  );
  const { metafile } = await build({
    ...BUNDLE,
    ...fromText(starts.join("\n")),
    outdir: undefined,
    outfile: "dist/pillarclass.cjs",
    plugins: [graphvizApart],
  });
  return Object.keys(metafile.inputs);
}

/** Gives the files that it bundled. */
async function buildLibraries(): Promise<string[]> {
  const files = readdirSync("src/base/libraries").filter((file) => /(?<!\.generated)\.cjs$/.test(file));
  const entryPoints = files.map((file) => `src/base/libraries/${file}`);
  const results = await Promise.all([
    build({ ...BUNDLE, entryPoints }),
    // Nearly all of it is one string of WebAssembly, which a map would only repeat.
    build({ ...BUNDLE, entryPoints: { graphviz: GRAPHVIZ }, sourcemap: false }),
  ]);
  return results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
}

function buildLauncher(program: string): Promise<unknown> {
  return build({
    ...COMMON,
    ...fromText(`import { launch } from "./src/hosts/launcher/launch.ts"; launch("${program}", __dirname, require);`),
    outfile: `dist/${program}.js`,
    target: "node8",
    banner: { js: '#!/usr/bin/env node\n"use strict";' },
  });
}

/** Each name is spelled out, since that is how Node finds what an ES module may import from CommonJS. */
async function buildIndex(): Promise<void> {
  const { metafile } = await build({ entryPoints: [LIBRARY], format: "esm", metafile: true, write: false });
  const names = Object.values(metafile.outputs).flatMap((output) => output.exports);
  const exported = names.map((name) => `exports.${name} = library.${name};\n`).join("");
  writeFileSync("dist/index.js", `"use strict";\nconst library = require("./pillarclass.cjs").index();\n${exported}`);
}

/** esbuild escapes all but regular expressions. With one wide character left, V8 would hold the whole source wide. */
function escapeToAscii(code: string): string {
  return code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/**
 * esbuild makes each module a method that is named after its path. V8 would make a shape for each of those objects, at
 * every start, so they all get one name. It is padded, to keep the source map right.
 */
function nameModulesAlike(code: string): string {
  return code.replace(/(?<=__(?:esm|commonJS)\(\{\s*)"[^"\n]+"(?=\()/g, (name) => "_".padEnd(name.length));
}

rmSync("dist", { recursive: true, force: true });
const bundled = [...generatedFrom, ...(await buildPrograms()), ...(await buildLibraries())];
for (const file of readdirSync("dist").filter((name) => name.endsWith(".cjs"))) {
  writeFileSync(`dist/${file}`, nameModulesAlike(escapeToAscii(readFileSync(`dist/${file}`, "utf8"))));
}
await Promise.all([
  ...Object.keys(PROGRAMS).map(buildLauncher),
  buildIndex(),
  // The watchdog is a thread of every engine, so it stays apart from the bundle, and small.
  build({ ...COMMON, entryPoints: { "salt-watchdog": "src/hosts/salt/watchdog.ts" }, outdir: "dist" }),
]);
for (const program of ["cli", "ansible"]) chmodSync(`dist/${program}.js`, 0o755);
writeFileSync("dist/package.json", '{ "type": "commonjs" }\n');
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", notices(bundled));
cpSync("src/hosts/salt/python", "dist/salt", { recursive: true, filter: (path) => !path.includes("__pycache__") });
execSync("tsc --project tsconfig.types.json", { stdio: ["ignore", 2, 2] });
