// The generated parts of src/. The unit tests need them as much as the build does.
import { buildValidators } from "./validators.js";
import { buildYaml } from "./yaml-build.js";

/** The files of other packages that are now inside ours. */
export const generatedFrom: readonly string[] = [...buildValidators(), ...buildYaml()];
