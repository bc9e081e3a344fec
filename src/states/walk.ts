/** Renders the SLS files that a minion is given, and those that they include: Salt's `render_highstate`. */

import { diagnostic } from "../base/diagnostics/diagnostic.js";
import { startOf } from "../base/diagnostics/source.js";
import { didYouMean } from "../base/diagnostics/suggest.js";
import { fault } from "../base/diagnostics/tree-error.js";
import { isGlob } from "../base/values/glob.js";
import { LIMITS } from "../base/values/limits.js";
import { isUnknowable } from "../base/values/opacity.js";
import { describeType, isMap, Opaque } from "../base/values/value.js";
import type { Environment, FoundSls } from "../pillar/environment.js";
import { helpFor } from "../pillar/faults.js";
import { type Declaration, emptyHighData, type HighData, isReserved } from "./high-data.js";
import type { MinionView } from "./minion-view.js";
import { readStateFile } from "./sls-file.js";
import type { GivenSls } from "./top.js";
import { labelled, quoted, textOf, type Written } from "./written.js";

const FIRST_ORDER = 10_000;

/** The names that a glob matches. A plain name, or a glob that matches nothing, stands for itself. */
function namesFor(pattern: string, environment: Environment): readonly string[] {
  const names = isGlob(pattern) ? environment.matching(pattern) : [];
  return names.length > 0 ? names : [pattern];
}

class StateWalk {
  /** Each as `ENVIRONMENT:NAME`, by the name that it was asked for by. So `a/b` and `a.b` are two files, as in Salt. */
  private readonly rendered = new Set<string>();
  private nextOrder = FIRST_ORDER;

  constructor(private readonly view: MinionView) {}

  /** Adds the files that a name or a glob stands for to `high`. `globbedIn` is where Salt looks for a glob's names. */
  follow(
    high: HighData,
    given: GivenSls,
    environment: Environment,
    globbedIn: Environment,
    includers: readonly string[],
  ): void {
    this.view.faults.guard(() => {
      for (const sls of namesFor(given.value, globbedIn)) {
        const key = `${environment.name}:${sls}`;
        if (this.rendered.has(key)) continue;
        if (!given.isSecret) this.view.slsNames.add(sls);
        const file = environment.find(sls);
        if (file === undefined) {
          this.reportMissing(sls, given, environment);
          continue;
        }
        if (includers.length > LIMITS.nesting) {
          throw fault("limit-exceeded", `includes go more than ${LIMITS.nesting} deep`, given.positions());
        }
        this.rendered.add(key);
        this.merge(high, this.render(sls, file, environment, includers));
      }
    });
  }

  environmentNamed(name: string, { positions }: Written): Environment | undefined {
    const { server, faults } = this.view;
    const environment = server.environment(name);
    if (environment !== undefined) return environment;
    faults.mayLackStates = true;
    const help =
      didYouMean(name, server.names) ?? "set file_roots in pillarclass.yml, as in the master's configuration";
    faults.error("environment-not-found", `the environment "${name}" is not in file_roots`, positions(), help);
    return undefined;
  }

  /** A file's own IDs come before those of its includes, though the includes are given their `order` first. */
  private render(sls: string, file: FoundSls, environment: Environment, includers: readonly string[]): HighData {
    const { view } = this;
    const { data, isPartial } = view.renderSls(file.source, environment, sls);
    const { high, includes } = readStateFile(data, { sls, environment: environment.name, isPartial }, view.faults);
    const own = [...high.declarations.values()];
    for (const { id, includedFrom } of own) if (!isReserved(id)) includedFrom.push(...includers);
    for (const include of includes) {
      const [[key, written] = [environment.name, include.value]] = isMap(include.value) ? include.value : [];
      const name = this.includedName({ value: written, positions: include.positions }, sls, file);
      const included = name && this.environmentNamed(String(key), include);
      if (name && included) this.follow(high, name, included, environment, [sls, ...includers]);
    }
    for (const { calls, positions } of view.options.ordersAutomatically ? own : []) {
      for (const [module, { entries }] of calls) {
        if (entries === undefined || module.startsWith("_") || entries.some(({ argument }) => argument === "order"))
          continue;
        entries.push({
          value: new Map([["order", this.nextOrder++]]),
          argument: "order",
          isAutomatic: true,
          positions,
        });
      }
    }
    return high;
  }

  /** Each leading dot goes one level up, and `init.sls` counts as a level. */
  private includedName({ value, positions }: Written, sls: string, { isInit }: FoundSls): GivenSls | undefined {
    const { faults } = this.view;
    const [, dots = "", rest] = /^(\.*)(.*)$/s.exec(textOf(value) ?? "") ?? [];
    const levels = [...sls.split("."), ...(isInit ? ["init"] : [])];
    if (isUnknowable(value)) faults.meetUnknownStates();
    else if (!textOf(value)) {
      faults.malformed(
        `each entry of "include" must be an SLS name, not ${value === "" ? "empty" : describeType(value)}`,
        positions(),
      );
    } else if (dots.length > levels.length) {
      faults.malformed(
        `the include ${quoted(value)} goes above the file roots`,
        positions(),
        "each dot goes one level up",
      );
    } else
      return {
        value: [...(dots === "" ? [] : levels.slice(0, -dots.length)), rest].join("."),
        positions,
        isSecret: typeof value !== "string",
      };
    return undefined;
  }

  private merge(high: HighData, { declarations, extensions, exclusions }: HighData): void {
    high.extensions.push(...extensions);
    high.exclusions.push(...exclusions);
    for (const [key, declaration] of declarations) {
      const other = high.declarations.get(key);
      high.declarations.set(key, declaration);
      if (other !== undefined) this.reportTwice(declaration, other);
    }
  }

  private reportTwice(declaration: Declaration, other: Declaration): void {
    const { faults } = this.view;
    const [here, there] = [declaration.positions(), other.positions()];
    const [name, otherName] = [declaration.sls, other.sls].sort();
    faults.mayLackStates = true;
    if (
      here[0] !== undefined &&
      here[0].file === there[0]?.file &&
      name?.replaceAll("/", ".") === otherName?.replaceAll("/", ".")
    ) {
      const names = name === otherName ? "in two environments" : `as "${name}" and as "${otherName}"`;
      const message = `the minion is given this file twice, ${names}, so each ID in it is declared twice`;
      faults.error("duplicate-id", message, [startOf(here[0].file)], "name it in one way everywhere");
      return;
    }
    const positions = [...here, ...labelled(there, `also declared here, in ${other.sls}`)];
    const help = "an ID is unique among all of a minion's states: rename one, or change the other with extend";
    faults.error("duplicate-id", `the ID ${quoted(declaration.id)} is declared twice`, positions, help);
  }

  private reportMissing(sls: string, { positions, chain = [], isSecret }: GivenSls, environment: Environment): void {
    const { faults } = this.view;
    const message = `the state ${quoted(isSecret ? new Opaque("secret") : sls)} has no .sls file${environment.name === "base" ? "" : ` in ${environment.name}`}`;
    const help = isGlob(sls) ? "a glob that matches nothing is an error too" : helpFor(sls, environment);
    faults.mayLackStates = true;
    // `rules` can lower this for a report, but what is printed as the minion's highstate must be the whole of it.
    const severity = this.view.isForReport ? "warning" : "error";
    faults.add({
      ...diagnostic(severity, "state-not-found", message, positions(), isSecret ? undefined : help),
      chain,
      usual: "error",
    });
  }
}

export function renderHighData(view: MinionView, given: ReadonlyMap<string, readonly GivenSls[]>): HighData {
  const high = emptyHighData();
  const walk = new StateWalk(view);
  for (const [name, states] of given) {
    for (const state of states) {
      const environment = walk.environmentNamed(name, state);
      if (environment === undefined) break;
      walk.follow(high, state, environment, environment, []);
    }
  }
  return high;
}
