import { createRequire } from "node:module";

/** What each `.cjs` file in this folder exports. */
interface Libraries {
  ajv: {
    Ajv: typeof import("ajv").Ajv;
    Ajv2019: typeof import("ajv/dist/2019.js").Ajv2019;
    Ajv2020: typeof import("ajv/dist/2020.js").Ajv2020;
    addFormats: typeof import("ajv-formats").default;
  };
  "fast-glob": typeof import("fast-glob");
  ipaddr: typeof import("ipaddr.js");
  jmespath: typeof import("jmespath");
  jsonc: Pick<typeof import("jsonc-parser"), "visit">;
  lsp: typeof import("vscode-languageserver/node") & typeof import("vscode-languageserver-textdocument");
  yaml: typeof import("yaml");
}

const load = createRequire(import.meta.url);

/**
 * A library that most runs never need, loaded at the first call. An `import` would load it at every start.
 * The build makes a bundle of each `.cjs` file here, and puts it beside the program's own.
 */
export function library<Name extends keyof Libraries>(name: Name): Libraries[Name] {
  return load(`./${name}.cjs`);
}
