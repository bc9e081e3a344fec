import { useSops } from "./tools.js";
import { SALT, venv } from "./python.js";

/** Makes the environments before any test file starts, so that two never race to make one. */
export default function setup() {
  for (const name of [SALT, "reclass", "ansible"]) venv(name);
  useSops();
}
