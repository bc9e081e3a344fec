import { isDeepStrictEqual } from "node:util";
import { pillarsOf, spell } from "./model.js";

// The manual's rules, one file over the next, with none of the engine's sharing or laziness. It gives `Map`s.

const GLOBS = { "g.*": ["g.a", "g.b", "g.c"], "*.a": ["g.a", "h.a"] };

export function classOrder(tree, id) {
  const seen = new Set();
  const parentsOf = (file) =>
    file.classes
      .flatMap((name) => GLOBS[name] ?? name)
      .flatMap((name) => (seen.has(name) ? [] : [seen.add(name), [...parentsOf(tree.classes[name]), name]][1]));
  return parentsOf(tree.nodes[id]);
}

function asModel(value) {
  if (value instanceof Map) return { kind: "map", entries: [...value].map(([key, item]) => [key, asModel(item)]) };
  return Array.isArray(value) ? { kind: "list", items: value.map(asModel), removals: [] } : { kind: "scalar", value };
}

const pythonText = (value) => (value === null ? "None" : value === true ? "True" : String(value));

/** The step from a list into an entry, which only `*` matches. */
const ENTRY = Symbol("entry");

function isKeyed({ listKeys, path }) {
  const matches = (pattern) =>
    pattern.length === path.length && pattern.every((key, at) => key === "*" || key === path[at]);
  return listKeys.some((pattern) => matches(pattern.split(":")));
}

const under = (context, key) => ({ ...context, path: [...context.path, key] });
const has = (list, entry) => list.some((other) => isDeepStrictEqual(other, entry));

/** The value of the field that each keyed entry was first written with. */
const names = new WeakMap();

function listOver(earlier, node, context) {
  const alone = (item) => over(undefined, item, { ...context, listKeys: [] });
  const joins = context.lists !== "replace" || node.mark === "!append" || node.removals.length > 0 || isKeyed(context);
  const merges = joins && Array.isArray(earlier) && node.mark !== "^" && node.mark !== "!replace";
  const inherited = merges ? earlier.filter((entry) => !has(node.removals.map(alone), entry)) : [];
  const list = [...inherited];
  for (const item of node.items) {
    const plain = alone(item);
    if (isKeyed(context) && plain instanceof Map && plain.has("k")) {
      const found = list.findIndex((entry) => isDeepStrictEqual(names.get(entry), plain.get("k")));
      const at = found < 0 ? list.length : found;
      list[at] = over(list[at], item, under(context, ENTRY));
      names.set(list[at], plain.get("k"));
      continue;
    }
    const entry = over(undefined, item, under(context, ENTRY));
    if (context.lists === "append" || node.mark === "!append" || !has(inherited, entry)) list.push(entry);
  }
  return list;
}

function over(earlier, node, context) {
  const { targets, anchored } = context;
  switch (node.kind) {
    case "scalar":
      return node.value;
    case "alias":
      return over(earlier, anchored, context);
    case "text":
      return `t-${targets.has("s") ? pythonText(targets.get("s")) : spell("s", node.angle)}`;
    case "reference":
      return targets.has(node.key)
        ? over(earlier, asModel(targets.get(node.key)), context)
        : spell(node.key, node.angle);
    case "list":
      return listOver(earlier, node, context);
    default: {
      // A removed key keeps its place, since keys stay in the order in which they were first seen.
      const map = new Map(earlier instanceof Map && node.mark !== "!replace" ? earlier : []);
      for (const [key, item] of node.entries)
        map.set(key, item.kind === "remove" ? undefined : over(map.get(key), item, under(context, key)));
      return map;
    }
  }
}

function withoutRemoved(value) {
  if (!(value instanceof Map)) return value;
  return new Map([...value].filter(([, item]) => item !== undefined).map(([key, item]) => [key, withoutRemoved(item)]));
}

export function naiveFold(tree, id) {
  const { lists, listKeys } = tree;
  const classes = classOrder(tree, id);
  const files = [...classes.map((name) => tree.classes[name]), tree.nodes[id]];
  const fold = (targets) =>
    withoutRemoved(
      files.reduce(
        (sofar, file) => over(sofar, pillarsOf(file), { targets, anchored: file.anchored, lists, listKeys, path: [] }),
        new Map(),
      ),
    );
  const states = new Set();
  for (const name of files.flatMap((file) => file.states)) {
    if (name[0] === "~") states.delete(name.slice(1));
    else states.add(name);
  }
  return { classes, states: [...states], pillars: fold(fold(new Map()).get("v")) };
}
