import { didYouMean } from "../../base/diagnostics/suggest.js";
import { Opaque } from "../../base/values/value.js";
import { Builtins } from "./builtins.js";
import { dictKey, isHashable } from "./comparison.js";
import { DICT_METHODS, LIST_METHODS, SEQUENCE_METHODS } from "./container-methods.js";
import { type Absence, checkTextLength, currentMeter, spend, unsupported } from "./fuel.js";
import { Callable, Markup, PythonObject, type PyValue, Range, Tuple, typeOf, unmarked } from "./objects.js";
import { entryAt } from "./sequences.js";
import { escapeHtml } from "./text.js";
import { TEXT_METHODS } from "./text-methods.js";
import { Undefined } from "./undefined.js";

const textMethods = new Builtins([TEXT_METHODS]);
const tupleMethods = new Builtins([SEQUENCE_METHODS]);
const listMethods = new Builtins<PyValue[]>([SEQUENCE_METHODS, LIST_METHODS]);
const dictMethods = new Builtins([DICT_METHODS]);

// Attributes that Python has and we do not. They must not pass as undefined, which would print as nothing.
const INTERNALS =
  /^__(?:class|dict|doc|init|globals|module|name|self|call|len|iter|contains|[gs]etitem|delitem|str|repr|eq|add)__$/;
const NUMBER_ATTRIBUTES =
  /^(?:real|imag|numerator|denominator|conjugate|bit_length|bit_count|to_bytes|is_integer|as_integer_ratio|hex)$/;
const LEFT_OUT: Readonly<Record<string, RegExp>> = {
  str: /^(?:encode|translate|maketrans|isprintable)$/,
  Markup: /^(?:encode|translate|maketrans|isprintable|format|format_map|join|escape|unescape|striptags)$/,
  int: NUMBER_ATTRIBUTES,
  bool: NUMBER_ATTRIBUTES,
  float: NUMBER_ATTRIBUTES,
  range: /^(?:count|index)$/,
};

const CHANGING_METHODS = /^(?:append|clear|extend|insert|pop|popitem|remove|reverse|setdefault|sort|update)$/;

function method<Self>(methods: Builtins<Self>, self: Self, name: string): Callable | undefined {
  const builtin = methods.get(name);
  if (builtin === undefined) return undefined;
  const isOfContainer = typeof self !== "string";
  const changes = isOfContainer && CHANGING_METHODS.test(name) ? (self as PyValue) : undefined;
  return new Callable((args, named) => checked(builtin(self, args, named)), isOfContainer, changes);
}

/** Holds what a function gave to the limit on text. */
export function checked(result: PyValue): PyValue {
  const text = result instanceof Markup ? result.value : result;
  if (typeof text === "string") checkTextLength(text.length);
  return result;
}

function marked(result: PyValue): PyValue {
  if (Array.isArray(result)) return result.map(marked);
  if (result instanceof Tuple) return new Tuple(result.entries.map(marked));
  return typeof result === "string" ? new Markup(result) : result;
}

function markupMethod(markup: Markup, name: string): Callable | undefined {
  const plain = method(textMethods, markup.value, name);
  const inserts = ["replace", "center", "ljust", "rjust"].includes(name);
  const escaped = (arg: PyValue, index: number): PyValue => (inserts && index === 1 ? escapeHtml(arg) : arg);
  return plain && new Callable((args, named) => marked(plain.call(args.map(escaped), named)));
}

/** Python's `getattr`. */
export function attributeOf(owner: PyValue, name: string): PyValue | undefined {
  if (owner instanceof Undefined) owner.fail();
  if (owner instanceof Opaque) return owner;
  const attribute = findAttribute(owner, name);
  currentMeter().tookPart(owner, attribute);
  return attribute;
}

function findAttribute(owner: PyValue, name: string): PyValue | undefined {
  const type = typeOf(owner);
  if (LEFT_OUT[type]?.test(name) || INTERNALS.test(name)) unsupported(`the attribute "${name}" of ${type}`);
  if (owner instanceof Map) return method(dictMethods, owner, name);
  if (typeof owner === "string") return method(textMethods, owner, name);
  if (Array.isArray(owner)) return method(listMethods, owner, name);
  if (owner instanceof Markup) return markupMethod(owner, name);
  if (!(owner instanceof PythonObject)) return undefined;
  return (owner instanceof Tuple && method(tupleMethods, owner.entries, name)) || owner.attribute(name);
}

/** Python's `owner[key]`. */
export function itemOf(owner: PyValue, key: PyValue): PyValue | undefined {
  if (owner instanceof Undefined) owner.fail();
  if (owner instanceof Opaque) return owner;
  const item = findItem(owner, key);
  currentMeter().lookedUp(owner, key, item);
  return item;
}

/** The same, for code that tells the render itself what it has read, or that only moves the item. */
export function findItem(owner: PyValue, key: PyValue): PyValue | undefined {
  if (owner instanceof Map) {
    return typeof key === "string" || isHashable(key) ? owner.get(dictKey(owner, key)) : undefined;
  }
  return typeof key === "number" || typeof key === "boolean" ? entryAt(owner, Number(key)) : undefined;
}

/** Jinja's `owner.name`: an attribute, or else an item. */
export function dotted(owner: PyValue, name: string): PyValue | undefined {
  const attribute = attributeOf(owner, name);
  return attribute === undefined ? itemOf(owner, name) : attribute;
}

/** Jinja's `owner[key]`: an item, or else an attribute. */
export function subscripted(owner: PyValue, key: PyValue): PyValue | undefined {
  const item = itemOf(owner, key);
  const name = unmarked(key);
  return item === undefined && typeof name === "string" ? attributeOf(owner, name) : item;
}

const PYTHON_2 = ["iteritems", "iterkeys", "itervalues", "has_key"];

function attributeNames(owner: PyValue): Iterable<string> {
  if (owner instanceof PythonObject) return owner.attributeNames();
  if (typeof owner === "string") return textMethods.keys();
  return Array.isArray(owner) ? listMethods.keys() : [];
}

/** A dict of the environment may know why it lacks a key. */
interface Advising {
  adviseOnMiss?(keys: number): string | undefined;
}

function advice(owner: PyValue, key: PyValue): string | undefined {
  if (key instanceof Undefined) return key.explain?.().message;
  if (typeof key === "number" && (Array.isArray(owner) || owner instanceof Tuple || owner instanceof Range)) {
    return `the ${typeOf(owner)} has no entry ${key}`;
  }
  if (typeof key !== "string" || key.length > 200) return undefined;
  if (!(owner instanceof Map)) {
    return didYouMean(key, attributeNames(owner)) ?? `${typeOf(owner)} has no "${key}"`;
  }
  if (PYTHON_2.includes(key)) return 'Python 3 has items(), keys(), values() and "in" instead';
  spend(owner.size);
  const keys = Array.from(owner.keys()).filter((known) => typeof known === "string");
  return (
    didYouMean(key, keys) ??
    (owner as Advising).adviseOnMiss?.(keys.length) ??
    `there is no key "${key}"; if that is expected, give it a default`
  );
}

/** The value of a member that is not there. `written` spells how the template asked for it, with no values. */
export function missingMember(owner: PyValue, key: PyValue, written: () => string): Undefined {
  return new Undefined((): Absence => ({ message: `${written()} is undefined`, help: advice(owner, key) }));
}
