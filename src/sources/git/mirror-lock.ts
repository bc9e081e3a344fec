import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { uptime } from "node:os";
import { join } from "node:path";
import { sleep } from "../sleep.js";

/** A claim that is older belongs to a dead process, whose id another has taken. */
const LONGEST_CLAIM_MS = 60 * 60 * 1000;

export function lockFolder(mirror: string): string {
  return join(mirror, "lock");
}

export function isLocked(mirror: string): boolean {
  return claims(mirror).some(isLive);
}

/**
 * Runs `work` while no other process does. Each process files a claim, and goes ahead if it then sees no other live one.
 * No two claims have one name, so that of a killed process can be deleted with no race.
 *
 * proper-lockfile keeps its lock alive with a timer, which cannot fire while this process waits for git. It would hand the
 * lock to another in the middle of a long fetch.
 */
export function withLock(mirror: string, work: () => void): void {
  const folder = lockFolder(mirror);
  for (;;) {
    const own = `${process.pid}-${Date.now()}`;
    writeFileSync(join(folder, own), "");
    try {
      const others = claims(mirror).filter((claim) => claim !== own);
      if (!others.some(isLive)) {
        for (const dead of others) rmSync(join(folder, dead), { force: true });
        work();
        return;
      }
    } finally {
      rmSync(join(folder, own), { force: true });
    }
    // At random, so that two that have met do not meet again.
    sleep(20 + 80 * Math.random());
  }
}

function claims(mirror: string): string[] {
  const folder = lockFolder(mirror);
  return existsSync(folder) ? readdirSync(folder) : [];
}

function isLive(claim: string): boolean {
  const [pid = 0, madeAt = 0] = claim.split("-").map(Number);
  const isRecent = Date.now() - madeAt < Math.min(LONGEST_CLAIM_MS, uptime() * 1000);
  if (!(pid > 0 && isRecent)) return false;
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
