/**
 * One tree in the editor. After each change its jobs run in this order, and the next change cancels them:
 *
 * 1. a sample of the nodes that read the edited files, so that their faults show at once;
 * 2. the digests of the nodes that the change reaches, for a moment, which is enough for most edits;
 * 3. the check of the whole fleet;
 * 4. the rest of the digests, and what the open states read when they are rendered.
 *
 * A question that needs the thread, such as a rename, goes before all of them. Hover and completion never need it.
 */

import { setTimeout as sleep } from "node:timers/promises";
import { Caches } from "../../base/caches.js";
import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import { FleetView } from "../../reports/editor/fleet-view.js";
import { OpenFile } from "../../reports/editor/open-file.js";
import type { RenderedRead } from "../../reports/editor/rendered-reads.js";
import { isWithin } from "../../sources/files.js";
import { openWorkspace, type Workspace } from "../../workspace/workspace.js";
import { type JobName, type JobOutcome, JobThread } from "./job-thread.js";
import type { Jobs, ServedOptions } from "./jobs.js";
import { afterEdit, afterSample, type ShownFinding } from "./shown-findings.js";

/** A fleet that is checked within this time needs no sample. */
const QUICK_CHECK_MS = 100;
/** A slower one is not checked while its user is typing. */
const PAUSE_MS = 250;
const FIRST_DIGESTS_MS = 300;

/** The disk is looked at this often, or so seldom that the looks take a fiftieth of the time. */
const POLL_MS = 1000;
const POLL_SHARE = 50;

/** This thread reads only settings and listings. */
const LISTINGS_BUDGET = 16 * 1024 * 1024;

export interface TreeListener {
  onFindings(): void;
  onCrash(error: Error): void;
}

/** What has been done for one state of the files. */
class Edition {
  readonly began: number = performance.now();
  hasFirstDigests = false;
  isDigested = false;
  isChecked = false;
  hasCrashed = false;

  constructor(readonly number: number) {}
}

export class ServedTree {
  readonly view: FleetView = new FleetView();
  findings: readonly ShownFinding[] = [];
  /** Why the nodes cannot be resolved at all, if they cannot. */
  faults: readonly Diagnostic[] = [];
  /** By the absolute path of each open state or file template that has not been edited since. */
  reads: Map<string, RenderedRead[]> = new Map();
  private readonly thread: JobThread;
  private workspace: Workspace | undefined;
  private edition = new Edition(0);
  /** The absolute paths that have been edited or opened since the last sample or check. */
  private readonly edited = new Set<string>();
  private readonly questions: (() => Promise<void>)[] = [];
  private isSlow = true;
  private running: "nothing" | "background" | "question" = "nothing";
  private isReadsDue = false;
  private isPollDue = false;
  private pollMs = POLL_MS;
  private timer: NodeJS.Timeout | undefined;
  private isClosed = false;
  /** Each is called after every job, until it gives true. */
  private waiters: (() => boolean)[] = [];

  /** `drafts` are the texts of all open files by their absolute paths, and are read again for each job. */
  constructor(
    readonly options: ServedOptions,
    private readonly drafts: ReadonlyMap<string, string>,
    private readonly listener: TreeListener,
  ) {
    this.thread = new JobThread(
      options,
      drafts,
      ({ nodes, loneFiles }) => {
        for (const node of nodes) this.view.addNode(node);
        for (const file of loneFiles) this.view.addLoneFile(file);
      },
      () => {
        // Only a check looks at every file, so that a change to any is noticed.
        this.edition.isChecked = false;
      },
    );
  }

  /** Whether the view shows the files as they are now. */
  get isDigested(): boolean {
    return this.edition.isDigested;
  }

  /** Throws a `TreeError` where the settings are broken. */
  fileAt(absolute: string): OpenFile {
    const { root, dialect, classesDir, nodesDir, states, env, hostPillar } = this.options;
    const layout = { root, dialect, classesDir, nodesDir, states, env, hostPillar };
    this.workspace ??= openWorkspace({ ...layout, unsaved: this.drafts, decrypts: false }, new Caches(LISTINGS_BUDGET));
    return new OpenFile(this.workspace.request(), absolute);
  }

  holds(absolute: string): boolean {
    try {
      return isWithin(absolute, this.options.root) || this.fileAt(absolute).home !== undefined;
    } catch (error) {
      diagnosticsOf(error);
      return false;
    }
  }

  /** For a file that the editor has begun to show. */
  open(file: string): void {
    if (this.edition.isChecked) this.listener.onFindings();
    else this.edited.add(file);
    this.isReadsDue = true;
    this.work();
  }

  edit(file: string, before: string, after: string): void {
    this.findings = afterEdit(this.findings, file, before, after);
    this.edited.add(file);
    this.reads.delete(file);
    this.change();
  }

  /** Looks at the disk as soon as the present job has ended. */
  poll(): void {
    this.isPollDue = true;
    this.work();
  }

  /** Runs a job before all that is waiting. It is cancelled by any change, or once `signal` is aborted. */
  ask<Name extends JobName>(
    signal: AbortSignal,
    name: Name,
    ...args: Parameters<Jobs[Name]>
  ): Promise<JobOutcome<ReturnType<Jobs[Name]>>> {
    const { edition, thread } = this;
    const isWanted = (): boolean => !signal.aborted && this.edition === edition;
    return new Promise((resolve) => {
      this.questions.push(async () => {
        const cancel = (): void => thread.cancel();
        signal.addEventListener("abort", cancel);
        const outcome = isWanted() ? await thread.run(name, ...args) : undefined;
        signal.removeEventListener("abort", cancel);
        if (outcome !== undefined && "crash" in outcome) this.listener.onCrash(outcome.crash);
        resolve(outcome !== undefined && isWanted() ? outcome : { isCancelled: true });
      });
      if (this.running === "background") thread.cancel();
      this.work();
    });
  }

  /** Waits for the view to show the files as they are now, but no longer than this. */
  async digested(milliseconds: number): Promise<void> {
    if (!this.isDigested) await Promise.race([this.until(() => this.isDigested), sleep(milliseconds)]);
  }

  /** Waits until the disk has been looked at, and all is done for the files as they are. */
  settled(): Promise<void> {
    this.poll();
    return this.until(() => this.running === "nothing" && !this.isPollDue && this.isDigested && this.edition.isChecked);
  }

  close(): void {
    this.isClosed = true;
    this.edition = new Edition(this.edition.number + 1);
    clearTimeout(this.timer);
    this.thread.stop();
    this.work();
  }

  private until(isDone: () => boolean): Promise<void> {
    return new Promise((resolve) => {
      this.waiters.push(() => {
        if (isDone() || this.isClosed) resolve();
        return isDone() || this.isClosed;
      });
    });
  }

  private change(): void {
    this.edition = new Edition(this.edition.number + 1);
    this.thread.cancel();
    this.work();
  }

  private work(): void {
    if (this.running !== "nothing") return;
    clearTimeout(this.timer);
    const question = this.questions.shift();
    const job = question ?? (this.isClosed ? undefined : this.nextJob());
    if (job !== undefined) {
      this.running = question === undefined ? "background" : "question";
      void job().finally(() => {
        this.running = "nothing";
        this.work();
      });
    }
    this.waiters = this.waiters.filter((isDone) => !isDone());
  }

  /** Where there is none for now, it sets the timer. */
  private nextJob(): (() => Promise<void>) | undefined {
    const { edition, isSlow } = this;
    if (isSlow && this.edited.size > 0) return () => this.sample(edition);
    if (!edition.hasFirstDigests) return () => this.digest(edition, FIRST_DIGESTS_MS);
    const pause = isSlow && edition.number > 0 ? edition.began + PAUSE_MS - performance.now() : 0;
    if (pause > 0) this.timer = setTimeout(() => this.work(), pause);
    else if (!edition.isChecked) return () => this.check(edition);
    else if (!edition.isDigested) return () => this.digest(edition, Number.POSITIVE_INFINITY);
    else if (this.isReadsDue) return () => this.findReads(edition);
    else if (this.isPollDue) return () => this.lookAtDisk();
    else this.timer = setTimeout(() => this.poll(), this.pollMs);
    return undefined;
  }

  /** Gives undefined where the job must run again. After a crash nothing is tried until the next edit. */
  private async run<Name extends JobName>(
    edition: Edition,
    name: Name,
    ...args: Parameters<Jobs[Name]>
  ): Promise<{ readonly value?: ReturnType<Jobs[Name]>; readonly faults?: readonly Diagnostic[] } | undefined> {
    const outcome = await this.thread.run(name, ...args);
    if ("crash" in outcome) {
      Object.assign(edition, { hasFirstDigests: true, isDigested: true, isChecked: true, hasCrashed: true });
      this.edited.clear();
      this.listener.onCrash(outcome.crash);
    }
    if ("crash" in outcome || "isCancelled" in outcome || edition !== this.edition) return undefined;
    return outcome;
  }

  private async sample(edition: Edition): Promise<void> {
    const files = [...this.edited];
    const hit = this.findings.filter(({ places }) => places.some(({ file }) => files.includes(file)));
    const first = hit.flatMap(({ nodes }) => nodes.slice(0, 1));
    const done = await this.run(edition, "sample", files, first);
    if (done === undefined) return;
    for (const file of files) this.edited.delete(file);
    if (done.value !== undefined) this.show(afterSample(this.findings, done.value.findings, done.value.tried, files));
  }

  private async digest(edition: Edition, milliseconds: number): Promise<void> {
    const done = await this.run(edition, "digest", edition.number, milliseconds);
    if (done === undefined) return;
    edition.hasFirstDigests = true;
    if (done.value !== undefined) this.view.finish(done.value);
    this.faults = done.faults ?? [];
    edition.isDigested = done.value !== undefined || done.faults !== undefined;
  }

  private async check(edition: Edition): Promise<void> {
    const start = performance.now();
    // An edit can make a quick fleet slow, and the edited file must not wait for it.
    const giveWay = (): void => {
      this.isSlow = true;
      if (this.edited.size > 0) this.thread.cancel();
    };
    const timer = setTimeout(giveWay, QUICK_CHECK_MS);
    const done = await this.run(edition, "check");
    clearTimeout(timer);
    if (done === undefined) return;
    this.isSlow = performance.now() - start >= QUICK_CHECK_MS;
    this.isReadsDue = true;
    edition.isChecked = true;
    this.edited.clear();
    this.show(done.value ?? []);
  }

  private async findReads(edition: Edition): Promise<void> {
    this.isReadsDue = false;
    const done = await this.run(edition, "reads");
    if (done !== undefined) this.reads = done.value ?? new Map();
    else this.isReadsDue ||= !edition.hasCrashed;
  }

  private async lookAtDisk(): Promise<void> {
    this.isPollDue = false;
    const start = performance.now();
    const outcome = await this.thread.run("poll");
    this.pollMs = Math.max(POLL_MS, POLL_SHARE * (performance.now() - start));
    if ("value" in outcome && outcome.value) this.change();
  }

  private show(findings: readonly ShownFinding[]): void {
    this.findings = findings;
    this.listener.onFindings();
  }
}
