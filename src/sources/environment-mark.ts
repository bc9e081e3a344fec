/** In a folder's path or for a branch, this stands for the name of a Salt environment. */
export const ENVIRONMENT_MARK = "__env__";

/** With no `$&` or the like read in the name, as `replaceAll` would. */
export function inEnvironment(path: string, environment: string): string {
  return path.split(ENVIRONMENT_MARK).join(environment);
}
