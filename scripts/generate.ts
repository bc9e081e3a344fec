// Writes the one generated source file, which is all that the unit tests need of a build.
import { buildValidators } from "./validators.js";

buildValidators();
