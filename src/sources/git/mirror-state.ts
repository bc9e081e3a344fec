import { readFileSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../replace-file.js";

/** Why some of a commit's submodules could not be fetched. */
export interface SubmoduleGap {
  readonly paths: readonly string[];
  readonly complaint: string;
  /** They are not tried again before this time. */
  readonly retryAt: number;
}

/** A branch or a tag. */
export interface Ref {
  readonly kind: "branch" | "tag";
  readonly name: string;
  readonly commit: string;
  readonly gap?: SubmoduleGap | undefined;
  /** With a gap: the last commit of this ref that had none. */
  readonly lastWhole?: string | undefined;
}

/**
 * What a fetch leaves for the workers. They never read git's own refs, so they see a fetch only once it is whole,
 * and see it without starting git. Times are in milliseconds since 1970.
 */
export interface MirrorState {
  /** When the last fetch began. */
  readonly attemptedAt: number;
  /** Why that fetch failed, with no credentials in it. */
  readonly error?: string | undefined;
  /** When the last good fetch ended. */
  readonly fetchedAt?: number | undefined;
  /** When the objects were last checked for damage. */
  readonly verifiedAt?: number | undefined;
  readonly defaultBranch?: string | undefined;
  readonly refs: readonly Ref[];
}

export function stateFile(mirror: string): string {
  return join(mirror, "state.json");
}

export function repositoryFolder(mirror: string): string {
  return join(mirror, "repository.git");
}

/** Undefined if there is none, or it is damaged: the next fetch writes it anew. */
export function readState(mirror: string): MirrorState | undefined {
  try {
    const state: MirrorState = JSON.parse(readFileSync(stateFile(mirror), "utf8"));
    return typeof state.attemptedAt === "number" && Array.isArray(state.refs) ? state : undefined;
  } catch {
    return undefined;
  }
}

/** Only for the holder of the lock. A reader sees the old state or the new one. */
export function writeState(mirror: string, state: MirrorState): void {
  replaceFile(stateFile(mirror), JSON.stringify(state), { mode: 0o600 });
}

/** A time in the future means that the clock was set back, and must not put off every fetch until then. */
export function isSince(time: number | undefined, since: number): boolean {
  return time !== undefined && time >= since && time <= Date.now();
}
