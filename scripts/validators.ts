import { readFileSync, writeFileSync } from "node:fs";
import { Ajv } from "ajv";
import standalone from "ajv/dist/standalone/index.js";
import { buildSync } from "esbuild";

const SCHEMAS = {
  saltclassFile: "class",
  reclassFile: "reclass-class",
  settingsFile: "settings",
  reclassConfigFile: "reclass-config",
};

/** Compiles our schemas now, since loading ajv would add about 100 ms to every start. It gives the files that it bundled. */
export function buildValidators(): string[] {
  const ajv = new Ajv({ code: { source: true, esm: true }, allErrors: true, verbose: true, allowUnionTypes: true });
  for (const file of Object.values(SCHEMAS)) {
    ajv.addSchema(JSON.parse(readFileSync(`schemas/${file}.schema.json`, "utf8")), file);
  }
  // The code calls `require` for a few of ajv's helpers, which a module cannot do.
  const stdin = { contents: standalone.default(ajv, SCHEMAS), resolveDir: "." };
  const { outputFiles, metafile } = buildSync({ stdin, bundle: true, format: "esm", write: false, metafile: true });
  writeFileSync("src/model/validators.generated.js", outputFiles[0]?.text ?? "");
  return Object.keys(metafile.inputs);
}
