/**
 * A global pattern that uses Unicode properties. V8 looks up those of a literal when the module loads, which slows the
 * start. It keeps the patterns that it has compiled, so building one again is cheap.
 */
export function unicode(source: string): RegExp {
  return new RegExp(source, "gsu");
}

export function holds(text: string, source: string): boolean {
  return unicode(source).test(text);
}
