import { buildSync } from "esbuild";

/**
 * yaml's build for Node reads process.env for every token. Its other build is the same code without that, but Node
 * cannot `require` it. This makes it CommonJS once, so that the tests run the very build that ships. Gives the files that
 * it bundled.
 */
export function buildYaml(): string[] {
  const { metafile } = buildSync({
    entryPoints: ["node_modules/yaml/browser/index.js"],
    outfile: "src/base/libraries/yaml.generated.cjs",
    bundle: true,
    format: "cjs",
    target: "node18.19",
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}
