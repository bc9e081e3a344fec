const REDRAW_MS = 100;

let drawn = false;
let lastDrawn = 0;

/** Shows `label done/total` on standard error, if that is a terminal. It clears itself at the end. */
export function showProgress(label: string, done: number, total: number): void {
  if (!process.stderr.isTTY || process.env.TERM === "dumb") return;
  if (done >= total) clearProgress();
  else if (!drawn || performance.now() - lastDrawn > REDRAW_MS) {
    clearProgress();
    process.stderr.write(`${label} ${done}/${total}`);
    [drawn, lastDrawn] = [true, performance.now()];
  }
}

export function clearProgress(): void {
  if (!drawn) return;
  process.stderr.cursorTo(0);
  process.stderr.clearLine(0);
  drawn = false;
}
