/** Left alone, V8 lets the heap grow to four times what is in use, which for a fleet's states is a gigabyte. */
const SMALLER_HEAP = "--heap-growing-percent=100";

/**
 * On a small site V8 spends more on optimizing our code than on running it, so this makes it wait six times as long.
 * A large fleet's pillars take no longer for that, but its states would. From version 12 on, V8 has no such flag.
 */
const LATER_OPTIMIZING = Number.parseInt(process.versions.v8, 10) < 12 ? "--interrupt-budget=400000" : undefined;

/** Each Salt worker has an engine, so that is held tighter. */
const FLAGS: Readonly<Record<string, string | undefined>> = {
  "cli-check": SMALLER_HEAP,
  "cli-diff": SMALLER_HEAP,
  "cli-find": SMALLER_HEAP,
  "cli-rename": SMALLER_HEAP,
  "cli-inventory": LATER_OPTIMIZING,
  "salt-engine": "--heap-growing-percent=50",
};

/** It must come before any bundle is loaded, since V8 refuses compiled code that was saved under other flags. */
export function setFlagsFor(work: string, hostRequire: NodeJS.Require): void {
  const flag = FLAGS[work];
  if (flag !== undefined) hostRequire("node:v8").setFlagsFromString(flag);
}
