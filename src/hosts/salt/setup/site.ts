export const DEFAULT_CONFIG_DIR = "/etc/salt";

/** Which Salt is meant: a master's configuration, or a masterless minion's. */
export interface SaltSite {
  readonly configDir: string;
  readonly role: "master" | "minion";
  /** The Python that runs Salt, if the user named one. */
  readonly python: string | undefined;
}

/** One of our commands as the user would have to type it, to mean this same Salt. */
export function commandFor({ configDir, role, python }: SaltSite, command: string): string {
  const quoted = (path: string): string => (/^[\w./+:@-]+$/.test(path) ? path : `'${path.replaceAll("'", `'\\''`)}'`);
  const flags = [
    ...(role === "minion" ? ["--masterless"] : []),
    ...(configDir === DEFAULT_CONFIG_DIR ? [] : ["--config-dir", quoted(configDir)]),
    ...(python === undefined ? [] : ["--python", quoted(python)]),
  ];
  return ["pillarclass salt", command, ...flags].join(" ");
}
