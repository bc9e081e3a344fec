// Builds dist/ whenever npm installs or packs this checkout. It is plain JavaScript, as it may run before tsx is there.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

const { npm_config_global: global, npm_config_install_links: copies, _PACOTE_NO_PREPARE_: fetching } = process.env;
if (global === "true" && copies !== "true" && fetching) {
  console.error("npm would leave a link to a folder that it is about to delete. Add --install-links.");
  process.exit(1);
}

// npm passes its own settings on, and those of a global install would send our tools to the global folder.
const own = Object.entries(process.env).filter(
  ([name]) => !/^npm_config_(global|location|prefix|omit|dry_run)$/.test(name),
);
const options = { env: Object.fromEntries(own), stdio: ["ignore", 2, 2] };
if (!existsSync("node_modules/tsx")) execSync("npm ci --include=dev --ignore-scripts --no-audit --no-fund", options);
execSync("npm run --silent build", options);
