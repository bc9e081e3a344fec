import type { Progress } from "../../workspace/fleet.js";

const REDRAW_MS = 100;

/** Shows `label done/total` on standard error, if that is a terminal. It clears itself at the end. */
export class ProgressLine {
  private readonly isShown = process.stderr.isTTY && process.env.TERM !== "dumb";
  private drawnAt: number | undefined;

  constructor(private readonly label: string) {}

  readonly show: Progress = (done, total) => {
    if (done >= total) this.clear();
    else if (this.isShown && (this.drawnAt === undefined || performance.now() - this.drawnAt > REDRAW_MS)) {
      // The cursor goes back, so that an error that ends the command is written over the line.
      process.stderr.write(`${this.label} ${done}/${total}\r`);
      this.drawnAt = performance.now();
    }
  };

  /** Call this before printing in the middle of the work. */
  clear(): void {
    if (this.drawnAt !== undefined) process.stderr.clearLine(0);
    this.drawnAt = undefined;
  }
}
