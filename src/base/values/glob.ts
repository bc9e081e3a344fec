export function isGlob(pattern: string): boolean {
  return /[*?]|\[.+\]/.test(pattern);
}

function characterClass(body: string): string {
  const negated = body.startsWith("!");
  const literal = (character: string): string => character.replace(/[\\\][^-]/, "\\$&");
  const members = body.slice(negated ? 1 : 0).replace(/(.)-(.)|./gsu, (one, from?: string, to?: string) => {
    if (from === undefined || to === undefined) return literal(one);
    return (from.codePointAt(0) ?? 0) > (to.codePointAt(0) ?? 0) ? "" : `${literal(from)}-${literal(to)}`;
  });
  return `[${negated ? "^" : ""}${members}]`;
}

/** Matches as Python's `fnmatch` does: `*`, `?` and `[..]`, with no braces and no special place for `/` or `.`. */
export function globRegex(pattern: string): RegExp {
  const runs = [""];
  for (const [token, members] of pattern.matchAll(/\[(!?\][^\]]*|(?!!\])[^\]]+)\]|./gsu)) {
    if (token === "*") runs.push("");
    else if (members !== undefined) runs[runs.length - 1] += characterClass(members);
    else runs[runs.length - 1] += token === "?" ? "." : token.replace(/[$()*+./?[\\\]^{|}]/, "\\$&");
  }
  // Each inner run takes its first match for good, so many stars cannot make the search slow.
  const [first, ...rest] = runs;
  const tail = rest.map((run, index) => (index === rest.length - 1 ? `.*${run}` : `(?=(.*?${run}))(?:\\${index + 1})`));
  return new RegExp(`^${first}${tail.join("")}$`, "su");
}
