const patterns = new Map<string, RegExp>();

/**
 * A global pattern that uses Unicode properties, built on first use: V8 looks up those of a literal when the module loads.
 * It is for `match`, `matchAll` and `search`, which leave it as it was.
 */
export function unicode(source: string): RegExp {
  let pattern = patterns.get(source);
  if (pattern === undefined) {
    pattern = new RegExp(source, "gsu");
    patterns.set(source, pattern);
  }
  return pattern;
}

export function holds(text: string, source: string): boolean {
  return text.search(unicode(source)) >= 0;
}
