/**
 * The one way out. Every report, error and log line passes through a `Hider` before a host gets it.
 *
 * A report returns its data to `reportOn`, which finds each diagnostic, position and map in it by itself. Only a
 * value that has been taken out of its map needs more, since its key is what tells: the report asks `node(attempt)`
 * for that. A host passes what it is about to print through `screened`, which strips any diagnostic that came by
 * another way. So to forget this step loses detail, and never shows a secret's line.
 */

import type { Diagnostic, Position } from "../../base/diagnostics/diagnostic.js";
import { TreeError } from "../../base/diagnostics/tree-error.js";
import type { Value } from "../../base/values/value.js";
import type { FileData } from "../../model/hierarchy.js";
import type { Resolution } from "../../model/resolution.js";
import type { SecretGuess } from "../../template/request-mode.js";
import type { Attempt, Request, RequestOptions } from "../../workspace/request.js";
import type { Workspace } from "../../workspace/workspace.js";
import { visitsOf } from "../visits.js";
import type { Holdings } from "./held-secrets.js";
import { KeyRules } from "./key-trail.js";
import { SecretTexts } from "./known-texts.js";
import { HIDDEN, type Hiding } from "./levels.js";
import { NodeHider, Screened } from "./node-hider.js";
import { type NodeSecret, SecretReach } from "./node-secrets.js";
import { Quoting } from "./quoting.js";
import { SavedFiles } from "./saved-files.js";
import { SecretSources } from "./secret-sources.js";

export interface HiderOptions {
  /** False where the reader may not see the tree, as in a pull request or on a minion. No line is quoted then. */
  readonly quotes?: boolean | undefined;
}

export interface ReportOptions extends RequestOptions, HiderOptions {
  /** It is `secrets` by default. */
  readonly hide?: Hiding | undefined;
}

function isPosition(record: object): record is Position {
  return "file" in record && "line" in record && "column" in record;
}

function isDiagnostic(record: object): record is Diagnostic {
  return "code" in record && "message" in record && "positions" in record;
}

export class Hider {
  private readonly rules: KeyRules;
  private readonly files: SavedFiles;
  private readonly sources: SecretSources;
  /** The secrets of each node that has something to report. A fault is told once for all of them. */
  private readonly secrets = new SecretTexts();
  private readonly learnt = new WeakSet<Holdings>();
  private readonly reach: SecretReach;
  private readonly quoting: Quoting;
  private readonly quotes: boolean;

  /** Make it before the requests resolve anything. Where there are several, the last is the newest state of the tree. */
  constructor(
    readonly hiding: Hiding = "secrets",
    private readonly requests: readonly Request[] = [],
    { quotes = true }: HiderOptions = {},
  ) {
    // What was a secret on any side is one in the report.
    const hide = requests.flatMap(({ settings }) => settings.hide);
    this.rules = new KeyRules(hiding, { hide, show: requests.at(-1)?.settings.show ?? [] });
    this.files = new SavedFiles(requests.map(({ tree }) => tree.cache).reverse());
    this.sources = new SecretSources(requests, this.rules, this.files);
    this.reach = new SecretReach(this.sources, this.files);
    this.quoting = new Quoting(this.rules, this.files, this.secrets, quotes);
    this.quotes = quotes;
    if (hiding === "none") return;
    const guess: SecretGuess = {
      namesSecret: (name) => this.rules.inTemplateUnder(name) !== undefined,
      learn: (id, suspect) => this.sources.noteSuspect(id, suspect),
    };
    for (const { observers, mode, options } of requests) {
      observers.push((attempt) => this.observe(attempt));
      // What `check` finds across nodes quotes the lines of nodes that have no fault of their own.
      if (options.keepsNotes) observers.push((attempt) => this.learnFiles(attempt));
      // To follow suspects slows a template, and a host that gets neither values, lines nor help has no use for them.
      if ((this.rules.guesses || hide.length > 0) && (quotes || mode.forReport)) mode.guess = guess;
    }
  }

  /** A hider that guesses, since what is a secret must not depend on what the report is told to show. */
  guesser(): Hider {
    if (this.hiding === "secrets") return this;
    const guesser = new Hider("secrets", this.requests);
    // A request follows one guess, so this hider now learns from that one.
    const learn: SecretGuess["learn"] = (id, suspect) => {
      for (const { sources } of [this, guesser]) sources.noteSuspect(id, suspect);
    };
    for (const { mode } of this.requests) mode.guess &&= { ...mode.guess, learn };
    return guesser;
  }

  /** For the values of one node, which may be given in several states. With none, it is for data from no tree. */
  node(...attempts: readonly Attempt[]): NodeHider {
    return new NodeHider({ rules: this.rules, files: this.files, sources: this.sources, reach: this.reach }, attempts);
  }

  /** Runs a report, and hides what it returns or throws. The result is a copy. */
  show<Report>(work: () => Report): Report {
    return this.copyOf(this.errors(work)) as Report;
  }

  /** Runs work whose result is meant to hold real values, and hides only what it throws. */
  errors<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof TreeError) || error.diagnostics.every(Screened.has)) throw error;
      throw new TreeError(error.diagnostics.map((each) => this.diagnostic(each)));
    }
  }

  diagnostic<Given extends Diagnostic>(given: Given): Given {
    return Screened.has(given) ? given : Screened.mark(this.quoting.diagnostic(given));
  }

  position(position: Position): Position {
    return this.quoting.position(position);
  }

  /** A name that stands at a position, or "(hidden)" if a template made it of a secret of a node that has been learnt. */
  name(name: string, position: Position): string {
    return this.quoting.isMadeOfSecret(name, position) ? HIDDEN : name;
  }

  /** Learns a node that has something to report. Each attempt of the requests comes here by itself. */
  observe(attempt: Attempt): void {
    if (attempt.diagnostics.length > 0 || attempt.resolution?.hierarchy?.gaps.length) this.learn(attempt);
  }

  /** Learns a node's secrets, to keep them out of lines and help. */
  learn(attempt: Attempt): void {
    const { sources } = this;
    this.learnFiles(attempt);
    // Only a help or a line can show these, and Salt would have to send its whole pillar for them.
    const others = this.quotes ? [...sources.inPillars(attempt), ...sources.inInputs(attempt)] : [];
    for (const secret of [...sources.inTemplates(attempt.id), ...others]) this.secrets.add(secret, true);
  }

  /** Whether a node may have a secret that none of its files shows as one, so that `learn` needs it merged. */
  needsMerged({ hierarchy }: Resolution): boolean {
    return this.sources.inFiles(hierarchy).some(({ borrows }) => borrows);
  }

  learnFile(file: FileData): void {
    for (const held of this.sources.inFile(file)) {
      if (this.learnt.has(held)) continue;
      this.learnt.add(held);
      for (const secret of held.secrets) this.secrets.add(secret, true);
    }
  }

  /** The secrets that a file holds itself, whether or not any node gets them. */
  secretsWrittenIn(file: FileData): NodeSecret[] {
    return this.reach.writtenIn(file);
  }

  private learnFiles({ resolution }: Attempt): void {
    for (const visit of visitsOf(resolution?.hierarchy)) this.learnFile(visit);
  }

  /** A report's records are plain objects and arrays. A `Map` in one is data of the tree. */
  private copyOf(part: unknown): unknown {
    if (typeof part !== "object" || part === null || Screened.has(part)) return part;
    if (Array.isArray(part)) return part.map((each) => this.copyOf(each));
    if (part instanceof Map) return this.node().pillar(part as Value);
    if (Object.getPrototypeOf(part) !== Object.prototype) return part;
    if (isDiagnostic(part)) return this.diagnostic(part);
    if (isPosition(part)) return this.position(part);
    return Object.fromEntries(Object.entries(part).map(([field, content]) => [field, this.copyOf(content)]));
  }
}

/** Runs a report on one state of a tree, and hides what it returns or throws. It needs neither Salt nor keys. */
export function reportOn<Report>(
  workspace: Workspace,
  { hide, quotes, ...options }: ReportOptions,
  work: (request: Request, hider: Hider) => Report,
): Report {
  return workspace.read({ forReport: true, ...options }, (request) => {
    const hider = new Hider(hide, [request], { quotes });
    return hider.show(() => work(request, hider));
  });
}

/** A diagnostic as a host may print it. One that has not been through a hider is judged with no tree at hand. */
export function screened(diagnostic: Diagnostic, hiding?: Hiding): Diagnostic {
  return Screened.has(diagnostic) ? diagnostic : new Hider(hiding).diagnostic(diagnostic);
}
