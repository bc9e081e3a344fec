/** Tells a secret that nobody marked, from its key's name or from its shape. */

/** Longer names are no names, and would only make the patterns slow. */
const LONGEST_NAME = 200;

function anyOf(patterns: readonly RegExp[], flags: string = ""): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), flags);
}

/** These test a name in snake case. */
const SECRET_NAME = anyOf([
  /(?<!no_?)passw|passphrase|secret|token|credential/,
  /(?:api|access|auth|priv|private|license)key|masterauth/,
  /(?<!by|com|(?:proxy|uwsgi|[fs]cgi|fastcgi|grpc|memcached)_)pass\d*(?:_|$)/,
  /(?:^|_)(?:(?:root|bind)?pw|pwd|psk|pin|keys?|creds|authorization|community|encrypt)\d*(?:_|$)/,
  /(?:^|_)private\d*(?:$|_(?!ip|addr|net|subnet|interface|dns))/,
]);

/** `token_ttl` and `PasswordAuthentication` are about a secret, and a public key is none. */
const HARMLESS_NAME = anyOf([
  /_(?:ttl|timeout|days|age|size|bits|length|file|path|dir|port|type|policy)$/,
  /password_?authentication$|permit_?empty_?passwords$/,
  /(?:^|_)(?:pub|public|authorized|cache|routing|foreign|sort)_keys?$/,
]);

const SECRET_TEXT = anyOf(
  [
    /PRIVATE KEY(?: BLOCK)?-----|AGE-SECRET-KEY-/,
    // A password in a URL, SQL, a flag or a header.
    /:\/\/[^\s/:@]*:(?!\d+\/)[^\s@]{1,200}@|:\/\/[\w-]{20,200}@/,
    /\b(?:IDENTIFIED BY|(?:WITH|ENCRYPTED|LOGIN) PASSWORD) +'/,
    /(?:^|\s)--?[\w-]{0,30}(?:password|passwd|passphrase|secret|token|api-?key)[ \t=]+[^\s-]/,
    /(?:^|\s)--pass[ \t=]+[^\s-]|\bsshpass +-p|\bmysql\w* [^\n]{0,200}(?<= )-p[^\s\d]/,
    /\bcurl [^\n]{0,200}(?<= )(?:-u|--user) +\S{1,100}:\S/,
    /\bBearer +\S|\bAuthorization["']?: *\S/,
    // The tokens of GitHub, GitLab, Slack and Vault, and Slack's hooks.
    /\b(?:gh[pousr]_|github_pat_|glpat-|xox[abp]-|hvs\.)[\w-]{20}|hooks\.slack\.com\/services\/\S/,
    // A hashed password, as in /etc/shadow or htpasswd.
    /(?:^|:)\$(?:[156y]|2[aby]|apr1|argon2\w*)\$[\w./=,$]{8}|^\$(?:[156y]|2[aby])\$/m,
  ],
  "i",
);

/** Each of the above holds one of these. Nearly all of a fleet's values fail this far cheaper test. */
const HINT = /pass|pw|psk|secret|token|key|auth|@|mysql|curl|bearer|identified|gh._|pat[_-]|xox|hvs|slack|\$/i;

/** A name before its value: `name = `, `"name": `, `<name>`, `'name', `, or a line's first word and a space. */
const NAMED_VALUE = /(?<![\w./-])([\w.-]+)(?:["']?\]?[ \t]*(?:=>?|:(?!\/\/)|>)|["'],|(?<=^\s*[\w.-]+)[ \t])[ \t]*/g;

/** A value that is hidden already, a path, or what opens a block. */
const NO_SECRET_VALUE = /^["']?(?:\(hidden\)|\/[\w./-]*["';,\s]*$)|^[|>{[][-+]?\s*$/;

/** The tags of a sudo rule. */
const HARMLESS_TEXT = /\b(?:NO)?PASSWD[ \t]*:/g;

/** An SSH key begins with its type, which these spell in base64. */
const SSH_PUBLIC_KEY = /(?:^|\s)AAAA(?:B3Nza|C3Nza|E2Vj|GnNr|InNr)/;
const ARMOURED_PUBLIC_KEY = /^-----BEGIN (?:[A-Z]+ )?(?:PUBLIC KEY|CERTIFICATE)/;

const SWITCH = /^(?:yes|no|true|false|on|off|)$/i;

/** Base64 can begin with a slash too, but has capitals and no dots. */
const FILE_PATH = /^(?:\/[a-z\d_.*@-]+){2,}\/?$|^(?:\/[\w.*@-]+){2,}\.[a-z]+$/;

/** `keys.example.org` is a host, whatever its labels spell. */
const HOST_NAME = /^(?:[a-z\d-]+\.){2,}(?!keys?$|pwd?$|psk$|pin$)[a-z]{2,3}$/;

function inSnakeCase(name: string): string {
  return name
    .slice(0, LONGEST_NAME)
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[^a-z\d]+/gi, "_")
    .toLowerCase();
}

export function namesSecret(name: string): boolean {
  const words = inSnakeCase(name);
  return SECRET_NAME.test(words) && !HARMLESS_NAME.test(words) && (namesPassword(name) || !HOST_NAME.test(name));
}

/** Where a secret's value begins, in a line of a configuration file of any format. `opening` is all that names it. */
export function namedValueIn(line: string, isName: (name: string, opening: string) => boolean): number | undefined {
  for (const { 0: opening, 1: name = "", index } of line.matchAll(NAMED_VALUE)) {
    if (!isName(name, opening)) continue;
    const value = line.slice(index + opening.length);
    if (!NO_SECRET_VALUE.test(value) && !isHarmless(value.replace(/^["']|["';,\s]+$/g, "")))
      return index + opening.length;
  }
  return undefined;
}

/** Whether a text holds a secret by its own words, as `PGPASSWORD=x psql` does. */
export function spellsSecret(text: string): boolean {
  if (!HINT.test(text)) return false;
  const lines = text.replace(HARMLESS_TEXT, "").trim().split("\n");
  // Any text may be prose, so a name must be plain: `key` and `community` are not, nor is a sentence's first word.
  const setsSecret = (line: string): boolean => {
    const isSetting = lines.length > 1 && /^\s*\S+\s+\S+\s*$/.test(line);
    const isName = (name: string, opening: string): boolean =>
      (namesPassword(name) || /psk$|auth$|api_?key/i.test(name) || name.endsWith("_KEY")) &&
      (isSetting || /[=:>]/.test(opening)) &&
      namesSecret(name);
    return namedValueIn(line, isName) !== undefined;
  };
  return SECRET_TEXT.test(text) || lines.some(setsSecret);
}

/** Whether a value is no secret whatever its key is called: a switch, a file's path, or public keys. */
export function isHarmless(text: string): boolean {
  if (SWITCH.test(text) || FILE_PATH.test(text)) return true;
  const lines = text.trim().split("\n");
  const isPublic = ARMOURED_PUBLIC_KEY.test(text) || lines.every((line) => SSH_PUBLIC_KEY.test(line));
  return isPublic && !spellsSecret(text);
}

/** Of all the names that suggest a secret, these leave no doubt. `community` and `credentials` often hold plain words. */
export function namesPassword(name: string): boolean {
  return /pass|pwd?$|secret|token/i.test(name.slice(0, LONGEST_NAME));
}

/** A path, a URL, a host's name, an address or a version. */
const ADDRESS = /^(?:\/|\w+:\/\/)|^[a-z\d@_-]+(?:\.[a-z\d_-]+)+$/;

/** Names such as `gerrit`, `sha256` and `read-only`. */
const WORDS = /^[a-z]+\d{0,3}(?:[-_ ][a-z]+\d{0,3})*$/i;

/**
 * Whether a guessed secret is so unusual that any text which holds it must have got it from there. `name` is its key.
 * A common word such as `http` or `admin` is not, and is hidden only where it can be traced back to the secret.
 */
export function isDistinctive(text: string, name: string): boolean {
  if (text.length < 6 || ADDRESS.test(text)) return false;
  if (text.length >= 32) return true;
  return namesPassword(name) ? text.length >= 10 || /[^a-z]/i.test(text) : text.length >= 8 && !WORDS.test(text);
}

/** A URL that carries no login, query or token. */
const PLAIN_URL = /^\w+:\/\/(?!.*[A-Za-z\d]{20})[^\s@?]*$/;

/** Where a vault keeps a secret, such as `ops/db/root`. */
const VAULT_PATH = /^[a-z][a-z\d_.-]*(?:\/(?:[a-z\d_.*%-]|(?<=-)[A-Z]|(?<=[a-z]{3})[A-Z](?=[a-z]{3}))+)+$/;

/** A number, a date, or an address or a network of IPv6. */
const FIGURES = /^[\d.:TZ +-]+$|^[\da-f]*:[\da-f:]+(?:\/\d+)?$|^[\d.]+\/\d+$/;

/** In `token_lifetime` and `key_algo`, the word only says what the value is about. */
const ENDS_IN_SECRET = /(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key|psk|pin|creds|credentials?|community)_?\d*$/;

/** Under `secrets` or in `token_type`, such a key describes a secret and holds none. */
const DESCRIBES =
  /(?:^|_)(?:id|type|kind|name|user(?:name)?|owner|group|mode|engine|backend|provider|driver|method|format|description|threshold|version|region|host|algo\w*)$/;

/** What people write where there is no password yet. */
const PLACEHOLDER = /^(?:none|null|unset|disabled|[*!x]|\{\{.*\}\}|\$\{?[A-Z_]+\}?)$/i;

/**
 * Whether a guess is good enough to list the value as a secret. To hide a value by mistake costs little, but to list
 * one raises a false alarm. `name` is the key that suggests a secret, and `ownKey` is that or one below it.
 */
export function isLikelySecret(text: string, name: string, ownKey: string): boolean {
  const isOwnKey = ownKey === name || ownKey === "value";
  const isNamed = isOwnKey && ENDS_IN_SECRET.test(inSnakeCase(name));
  const isAbout = DESCRIBES.test(inSnakeCase(isOwnKey ? name : ownKey)) && !/secret_?id$/i.test(ownKey);
  // A pattern that looks for secrets, as one that masks a log does, names none.
  if (isAbout || /[\\^(]/.test(name)) return false;
  if ([PLACEHOLDER, PLAIN_URL, VAULT_PATH].some((pattern) => pattern.test(text))) return false;
  if (FIGURES.test(text)) return isNamed && /^\d+$/.test(text);
  if (namesPassword(name)) return true;
  if (ADDRESS.test(text) || (text.includes(" ") && !text.includes("\n"))) return false;
  // `credentials: gerrit` and `key: designate` say which one is meant. SNMP's communities are words too.
  if (WORDS.test(text)) return isNamed && !/(?:cred\w*|^key)$/i.test(name);
  return isNamed || (/key|cred|priv/i.test(name) && text.length >= 16 && /^[\w+/=\n-]+$/.test(text) && /\d/.test(text));
}
