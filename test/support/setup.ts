import { venv } from "./python.js";
import { useSops } from "./tools.js";

/** Makes the environments before any test file starts, so that two never race to make one. */
export default function setup() {
  for (const name of ["salt", "salt-3006", "reclass", "ansible"]) venv(name);
  useSops();
}
