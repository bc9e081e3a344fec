const NAMED_NODES = 6;

export function count(number: number, one: string, many: string = `${one}s`): string {
  return `${number} ${number === 1 ? one : many}`;
}

/** The first few ids, each passed through `quote`, and the number of the rest. */
export function someOf(ids: readonly string[], quote: (id: string) => string = String): string {
  if (ids.length <= NAMED_NODES) return ids.map(quote).join(", ");
  return `${someOf(ids.slice(0, NAMED_NODES - 1), quote)} and ${ids.length - NAMED_NODES + 1} more`;
}

export function nodesText(ids: readonly string[], quote?: (id: string) => string): string {
  return ids.length === 0 ? "no node" : `${count(ids.length, "node")}: ${someOf(ids, quote)}`;
}

/** For a report that holds no value from a tree, and so no float or big integer. */
export function reportJson(report: object): string {
  return `${JSON.stringify(report, null, 2)}\n`;
}
