export const YAML_ENDINGS: readonly string[] = [".yml", ".yaml"];
export const YAML_ENDING = /\.ya?ml$/;

/** What a misnamed file would be called: `a.sls`, `a.YML` and `a.yml.txt` all give `a`. */
export function withoutAnyEnding(name: string): string {
  return name.replace(/(\.ya?ml)?\.[^.]*$/i, "");
}

/** Help for a file that would be the one asked for, but for its ending. */
export function wrongEndingHelp(path: string): string {
  return `${path} is not read: a file's name must end in ${YAML_ENDINGS.join(" or ")}`;
}
