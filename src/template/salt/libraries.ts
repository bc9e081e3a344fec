import { createRequire } from "node:module";

// Few trees need these, and a render cannot wait for `import()`, so each is required when it is first used.
const load = createRequire(import.meta.url);

export const nodeCrypto = (): typeof import("node:crypto") => load("node:crypto");
export const ipaddr = (): typeof import("ipaddr.js") => load("ipaddr.js");
export const jmespath = (): typeof import("jmespath") => load("jmespath");
