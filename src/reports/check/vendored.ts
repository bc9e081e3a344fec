import type { Settings } from "../../model/settings.js";
import { isWithin } from "../../sources/files.js";

/** Whether a path from the root lies in a folder that the site does not own. */
export function isVendored({ vendored }: Settings, path: string): boolean {
  return vendored.some((folder) => isWithin(path, folder));
}
