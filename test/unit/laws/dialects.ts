import fc from "fast-check";

// One list, `deep:list`, that six files edit in every way that their dialect has. The node includes the first five in
// order, and each of those includes earlier ones again, which is what doubles entries in SaltClass.

const ENTRIES = ["a", "b", "c", 1, "1", { k: 1 }];
const NAMES = ["f0", "f1", "f2", "f3", "f4"];

const TAGS = ["!replace", "!append", "!secret", "!unsafe", "!remove", "!final"];
const MARKS = { saltclass: ["^", ...TAGS], reclass: ["~", "=", ...TAGS], pillar: [undefined] };

function editIn(dialect) {
  const hasClasses = dialect !== "pillar";
  const spelling = hasClasses
    ? fc.constantFrom("plain", "plain", "reference", "!secret", "!unsafe")
    : fc.constant("plain");
  const entry = fc.record({ index: fc.nat(ENTRIES.length - 1), spelling });
  return fc.record({
    entries: fc.uniqueArray(entry, { maxLength: 3, selector: ({ index }) => index }),
    removals: fc.array(entry, { maxLength: hasClasses ? 2 : 0 }),
    mark: fc.oneof({ weight: 2, arbitrary: fc.constant(undefined) }, fc.constantFrom(...MARKS[dialect])),
    includes: fc.subarray([0, 1, 2, 3]),
  });
}

const SETTINGS = {
  saltclass: fc.record({ lists: fc.constantFrom("unique", "unique", "append", "replace") }),
  reclass: fc.record({ lists: fc.constantFrom("unique", "append", "replace") }),
  pillar: fc.record({
    pillar_source_merging_strategy: fc.constantFrom("smart", "recurse", "overwrite", "none"),
    pillar_merge_lists: fc.boolean(),
    pillar_includes_override_sls: fc.boolean(),
  }),
};

export const DIALECTS = Object.keys(SETTINGS);

/** Nothing may follow a final value, so only the node's own list keeps that mark. */
export const listModel = (dialect) =>
  fc.record({
    settings: SETTINGS[dialect],
    edits: fc
      .array(editIn(dialect), { minLength: 6, maxLength: 6 })
      .map((edits) =>
        edits.map((edit, at) =>
          at < NAMES.length && ["!final", "="].includes(edit.mark) ? { ...edit, mark: undefined } : edit,
        ),
      ),
  });

function entryText({ index, spelling }, mayHaveTag) {
  if (spelling === "reference") return `"\${entries:e${index}}"`;
  return `${mayHaveTag && spelling !== "plain" ? `${spelling} ` : ""}${JSON.stringify(ENTRIES[index])}`;
}

function listText({ entries, removals, mark }) {
  if (mark === "!remove") return "list: !remove ";
  // Under !unsafe a reference would be text.
  const live = (entry) => (mark === "!unsafe" ? { ...entry, spelling: "plain" } : entry);
  const items = [
    ...(mark === "^" ? ["^"] : []),
    ...entries.map((entry) => entryText(live(entry), true)),
    ...removals.map((entry) => `!remove ${entryText(live(entry), false)}`),
  ];
  return `${/^[~=]$/.test(mark) ? mark : ""}list: ${mark?.startsWith("!") ? mark : ""} [${items.join(", ")}]`;
}

/** The nodes `n` and `other`, of which the second has the same classes and no list of its own. */
export function listFiles(dialect, { settings, edits }) {
  const named = (names) => JSON.stringify(names);
  const earlier = (at) => named(edits[at].includes.filter((index) => index < at).map((index) => NAMES[index]));
  const entries = JSON.stringify(Object.fromEntries(ENTRIES.map((entry, index) => [`e${index}`, entry])));
  const data = (at) => `deep: {${listText(edits[at])} }`;
  const config = { "pillarclass.yml": JSON.stringify({ dialect, ...settings }) };
  if (dialect === "pillar") {
    return {
      ...config,
      ...Object.fromEntries(NAMES.map((name, at) => [`${name}.sls`, `include: ${earlier(at)}\n${data(at)}`])),
      "own.sls": data(NAMES.length),
      "top.sls": `base: {'*': ${named(NAMES)}, n: [own]}`,
    };
  }
  const section = dialect === "reclass" ? "parameters" : "pillars";
  const text = (classes, rest) => `classes: ${classes}\n${section}:\n  ${rest}`;
  return {
    ...config,
    ...Object.fromEntries(NAMES.map((name, at) => [`classes/${name}.yml`, text(earlier(at), data(at))])),
    "nodes/n.yml": text(named(NAMES), `${data(NAMES.length)}\n  entries: ${entries}`),
    "nodes/other.yml": text(named(NAMES), `entries: ${entries}`),
  };
}

export const entriesAt = (indexes) => indexes?.map((index) => ENTRIES[index]);

/** The manual's rules for a tree of classes, as indexes of entries. It is undefined where the key was removed. */
export function foldLists(lists, edits) {
  let list: number[] | undefined;
  for (const { entries, removals, mark } of edits) {
    const joins = lists !== "replace" || mark === "!append" || removals.length > 0;
    const kept = joins && !["^", "~", "!replace"].includes(mark) ? (list ?? []) : [];
    const inherited = kept.filter((index) => !removals.some((removal) => removal.index === index));
    const keepsRepeats = lists === "append" || mark === "!append";
    const own = entries.map(({ index }) => index).filter((index) => keepsRepeats || !inherited.includes(index));
    list = mark === "!remove" ? undefined : [...inherited, ...own];
  }
  return list;
}
