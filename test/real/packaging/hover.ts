// For .ci/installs: prints what the language server of an installed pillarclass says of a key in the example tree.
import { Editor } from "../../support/editor.js";
import { PROJECT } from "../../support/python.js";

const CLASS = "classes/roles/db.yml";

const editor = await new Editor(PROJECT, { program: process.argv[2] }).start();
editor.open(CLASS);
await editor.settled();
console.log(await editor.hover(CLASS, "‸port"));
await editor.stop();
