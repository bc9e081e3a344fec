/**
 * The same text as the one copy that V8 keeps of each property name. Maps compare two of those by address, where two
 * slices of different files are compared a character at a time.
 */
export function intern(text: string): string {
  const holder: Record<string, true> = Object.create(null);
  holder[text] = true;
  return Object.keys(holder)[0] ?? text;
}
