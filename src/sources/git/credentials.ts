import { unescape as percentDecoded } from "node:querystring";

/** How to name a remote to git. */
export interface RemoteAccess {
  readonly url: string;
  /** They go before git's command. */
  readonly flags: readonly string[];
  readonly env: NodeJS.ProcessEnv;
}

/** A token that was pasted in may hold a bare slash. Only digits before that slash would be a port. */
const WITH_LOGIN = /^((?:http|ftp)s?:\/\/)([^/:[]*)(?::([^/]*|(?!\d*\/)[^@]*))?@([^/]*)(.*)$/is;

/** `printf` is built into the shell, so no process has the values among its arguments. */
const HELPER = `!f() { printf 'username=%s\\npassword=%s\\n' "$PILLARCLASS_GIT_USER" "$PILLARCLASS_GIT_PASSWORD"; }; f`;

/**
 * Moves the user and password of a URL into git's environment, which only Salt's user can read. git hands its URL to
 * each program that it starts, and `ps` shows their arguments to everyone.
 */
export function accessTo(written: string): RemoteAccess {
  const [, scheme, user = "", password, server, path] = WITH_LOGIN.exec(written) ?? [];
  if (scheme === undefined) return { url: written, flags: [], env: {} };
  // The helper answers for this server alone, so a redirect does not take the password elsewhere.
  const section = `credential.${scheme}${server}`;
  // A password beats the helpers of the user's own configuration. With none, those may have it, and are asked first.
  const helpers = password === undefined ? [HELPER] : ["", HELPER];
  const settings = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  const env = {
    PILLARCLASS_GIT_USER: percentDecoded(user),
    PILLARCLASS_GIT_PASSWORD: percentDecoded(password ?? ""),
    GIT_CONFIG_COUNT: String(settings + 1),
    [`GIT_CONFIG_KEY_${settings}`]: `${section}.username`,
    [`GIT_CONFIG_VALUE_${settings}`]: percentDecoded(user),
  };
  const flags = helpers.flatMap((helper) => ["-c", `${section}.helper=${helper}`]);
  return { url: `${scheme}${server}${path}`, flags, env };
}
