// One request of a new worker, for a test that needs a process of its own.
import { Caches } from "../../../src/base/caches.js";
import { GitSource } from "../../../src/sources/git/git-source.js";

const { files, warnings } = new GitSource(JSON.parse(process.argv[2]), new Caches()).environment("base");
console.log(JSON.stringify({ text: Buffer.from(files.read("x")).toString(), warnings }));
