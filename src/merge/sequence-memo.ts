interface Branch<T> {
  next: Map<unknown, Branch<T>> | undefined;
  result: T | undefined;
}

/** Results by a sequence of identities. Past its budget it starts again, so a long-lived engine stays level. */
export class SequenceMemo<T> {
  private root: Branch<T> = { next: undefined, result: undefined };
  private spent = 0;

  constructor(private readonly budget: number) {}

  get(sequence: readonly unknown[]): T | undefined {
    let branch: Branch<T> | undefined = this.root;
    for (let index = 0; branch !== undefined && index < sequence.length; index++)
      branch = branch.next?.get(sequence[index]);
    return branch?.result;
  }

  set(sequence: readonly unknown[], result: T, cost: number): void {
    if (this.spent > this.budget) [this.root, this.spent] = [{ next: undefined, result: undefined }, 0];
    let branch = this.root;
    for (const step of sequence) {
      branch.next ??= new Map();
      let next = branch.next.get(step);
      if (next === undefined) {
        next = { next: undefined, result: undefined };
        branch.next.set(step, next);
        this.spent += 4;
      }
      branch = next;
    }
    branch.result = result;
    this.spent += cost;
  }
}
