/** The claims that a template's syntax suggests. They are only guesses: the search proves or drops each one. */

import type { Position } from "../../../base/diagnostics/diagnostic.js";
import type { SourceFile } from "../../../base/diagnostics/source.js";
import { splitPath } from "../../../base/values/path.js";
import type { Scalar, Value, ValueMap } from "../../../base/values/value.js";
import type { PossibleRead } from "../../../jinja/analysis/analysis.js";
import { analyse } from "../../../template/analyse.js";
import { hasTemplateSyntax } from "../../../template/language.js";
import { claimsOf } from "../../../template/salt/matchers/claims.js";
import { compileTarget } from "../../../template/salt/matchers/compile.js";
import { TargetError } from "../../../template/salt/matchers/target.js";
import { wordsUnder } from "../mentions.js";
import { type ClaimSet, type Fact, type Opening, subjectKey } from "./claim.js";

/** What the search knows of the tree around a file. */
export interface OpeningContext {
  /** Those of the tree's classes or SLS files. */
  names(): readonly string[];
  readonly nodegroups: ValueMap | undefined;
  /** Whether the file is rendered after the master has laid a `pillar=` override over its pillar. */
  readonly seesOverride: boolean;
}

const ENVIRONMENT_OPTIONS: readonly Scalar[] = ["saltenv", "pillarenv"];
const REFERENCE = /\$\{([^{}]+)\}|\$<([^<>]+)>/g;

/** The master replaces the `id` grain by the id that it has authenticated, and takes no option but the environment. */
function isClaimable({ section, path }: PossibleRead, { seesOverride }: OpeningContext): boolean {
  const [first] = path;
  if (first === undefined) return false;
  if (section === "opts") return ENVIRONMENT_OPTIONS.includes(first);
  return section === "grains" ? first !== "id" : seesOverride;
}

/** What would fill the blanks of `roles.*` so that it names a file. */
function fillings(word: string, names: readonly string[]): string[] {
  const parts = word.replace(/^\.+/, "").replaceAll("/", ".").split("*");
  if (parts.length === 1 || parts.length > 3) return [];
  const start = word.startsWith(".") ? "(?:^|\\.)" : "^";
  const pattern = new RegExp(`${start}${parts.map((part) => part.replace(/\W/g, "\\$&")).join("(.+)")}$`);
  return names.flatMap((name) => pattern.exec(name)?.slice(1) ?? []);
}

/** It is empty for a target that goes by the id alone. */
export function targetOpening(
  expression: Value,
  matcher: string,
  position: Position,
  { nodegroups, seesOverride }: Omit<OpeningContext, "names">,
): Opening[] {
  try {
    const claims = claimsOf(compileTarget(expression, matcher, nodegroups))
      .map((claim) => claim.filter(({ about, path }) => (about === "grains" ? path[0] !== "id" : seesOverride)))
      .filter(({ length }) => length > 0);
    return claims.length === 0 ? [] : [{ position, subjects: claims.flat(), claims }];
  } catch (error) {
    if (error instanceof TargetError) return [];
    throw error;
  }
}

/** A reference in a class name is filled in by a key that a grain may set, or that an override may supply. */
function referenceOpenings(source: SourceFile, words: readonly string[], context: OpeningContext): Opening[] {
  return words.flatMap((word) =>
    Array.from(word.matchAll(REFERENCE), ([written, braced, path = braced ?? ""]): Opening => {
      const subject = { about: "pillar", path: splitPath(path) } as const;
      const values = fillings(word.replace(REFERENCE, "*"), context.names());
      const start = Math.max(0, source.text.indexOf(word)) + word.indexOf(written);
      const claims = values.map((value) => [{ ...subject, value }]);
      return { position: source.position(start, start + written.length), subjects: [subject], claims, offers: values };
    }),
  );
}

export function templateOpenings(source: SourceFile, context: OpeningContext): Opening[] {
  // Most files of a fleet are plain data, and this spares them the rest.
  if (!hasTemplateSyntax(source.text) && !/\$[{<]/.test(source.text)) return [];
  const analysis = analyse(source);
  const isTop = /(?:^|\/)top\.sls$/.test(source.file);
  const words = wordsUnder(analysis.outline, isTop ? undefined : "classes|include");
  const reads = analysis.reads.filter((read) => isClaimable(read, context));
  const computed =
    reads.length === 0
      ? []
      : words.filter((word) => word.includes("*") && (word === "*" ? !isTop : !source.text.includes(word)));
  const names = computed.flatMap((word) => fillings(word, context.names()));
  const openings = reads.flatMap(({ section, path, comparedWith, start, end }): Opening | Opening[] => {
    // A class reads the pillar so far all the time, and an override loses to whatever the tree sets.
    if (section === "pillar" && comparedWith.length + names.length === 0) return [];
    const subject = { about: section, path };
    // A value that is not compared may be tested for truth, or be a key of a table.
    const isCompared = comparedWith.length > 0;
    const values = isCompared ? comparedWith : [...names, true, ...analysis.constants.flatMap(asValues)];
    const others = isCompared ? comparedWith.flatMap(unlike) : [false];
    const claimsFor = (some: readonly Fact["value"][]): ClaimSet[] =>
      [...new Set(some)].map((value) => [{ ...subject, value }]);
    return {
      position: source.position(start, end),
      subjects: [subject],
      claims: claimsFor(values),
      denials: section === "grains" ? claimsFor([...others, undefined]) : [],
      takesOffers: !isCompared,
    };
  });
  return [
    ...withConjunctions(openings),
    ...analysis.targets.flatMap(({ target, matcher, start, end }) =>
      targetOpening(target, matcher, source.position(start, end), context),
    ),
    ...referenceOpenings(source, words, context),
  ];
}

/** A number is also passed on either side, since the test may be `>` or `<`. */
function unlike(constant: Scalar): Scalar[] {
  return typeof constant === "number" ? [constant + 1, constant - 1] : ["other"];
}

function asValues(constant: Scalar): Scalar[] {
  if (typeof constant === "number") return unlike(constant);
  return typeof constant === "string" && /^[\w.-]+$/.test(constant) ? [constant] : [];
}

/** `role == 'db' and site == 'ams'` needs both at once, and so does one condition inside another. */
function withConjunctions(openings: readonly Opening[]): Opening[] {
  return openings.map((opening, index) => {
    const tested = openings.slice(Math.max(0, index - 2), index).filter(({ takesOffers }) => !takesOffers);
    const others = new Map(tested.flatMap(({ claims }) => claims[0] ?? []).map((fact) => [subjectKey(fact), fact]));
    for (const subject of opening.subjects) others.delete(subjectKey(subject));
    if (others.size === 0 || opening.takesOffers) return opening;
    const joined = opening.claims.map((claim): ClaimSet => [...others.values(), ...claim]);
    return { ...opening, claims: [...opening.claims, ...joined] };
  });
}
