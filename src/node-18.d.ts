// tsconfig.json stops at ES2022, so that the compiler refuses what Node 18 lacks. Of ES2023, Node 18 has just these.

interface FindsLast<Item> {
  findLast<Found extends Item>(test: (item: Item, index: number) => item is Found): Found | undefined;
  findLast(test: (item: Item, index: number) => unknown): Item | undefined;
  findLastIndex(test: (item: Item, index: number) => unknown): number;
}

interface Array<T> extends FindsLast<T> {}
interface ReadonlyArray<T> extends FindsLast<T> {}
