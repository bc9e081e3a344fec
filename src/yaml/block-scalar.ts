/**
 * `yaml` ends a block scalar with a newline even where the text stops without one, as it does once Jinja has dropped
 * it. `written` runs from the block's header to the end of the text.
 */
export function withoutAddedNewline(value: string, written: string): string {
  const lastLine = written.slice(written.lastIndexOf("\n") + 1);
  if (lastLine === "" || !value.endsWith("\n")) return value;
  const header = /^\S*/.exec(written)?.[0] ?? "";
  const indent = /\n( *)[^ \n]/.exec(written)?.[1]?.length ?? Number.POSITIVE_INFINITY;
  const endsInContent = lastLine.trim() !== "" || lastLine.length > indent;
  if (endsInContent) return value.slice(0, -1);
  if (!header.includes("+")) return value;
  // A kept block ends with as many newlines as were written.
  const tail = /(?:\n *)*$/.exec(written)?.[0] ?? "";
  const newlines = tail.split("\n").length - (indent === Number.POSITIVE_INFINITY ? 2 : 1);
  return value.replace(/\n+$/, (run) => run.slice(0, newlines));
}
