// `npm run build` compiles schemas/ into the module beside this one, which spares each start the loading of ajv.
import type { ValidateFunction } from "ajv";

export const saltclassFile: ValidateFunction;
export const reclassFile: ValidateFunction;
export const settingsFile: ValidateFunction;
export const reclassConfigFile: ValidateFunction;
