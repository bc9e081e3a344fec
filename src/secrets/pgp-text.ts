export const PGP_BEGIN = "-----BEGIN PGP MESSAGE-----";
export const PGP_END = "-----END PGP MESSAGE-----";

/** The start and end of the first whole block at or after `from`. */
function nextBlock(text: string, from: number): [start: number, end: number] | undefined {
  const start = text.indexOf(PGP_BEGIN, from);
  const end = start < 0 ? -1 : text.indexOf(PGP_END, start + PGP_BEGIN.length);
  return end < 0 ? undefined : [start, end + PGP_END.length];
}

/** Whether Salt's gpg renderer would find something to decrypt in a string. */
export function holdsPgp(text: string): boolean {
  return nextBlock(text, 0) !== undefined;
}

export function blocksIn(text: string): string[] {
  const blocks: string[] = [];
  for (let block = nextBlock(text, 0); block !== undefined; block = nextBlock(text, block[1])) {
    blocks.push(text.slice(...block));
  }
  return blocks;
}

/** As Salt's gpg renderer does: each block is replaced, and a string that had one loses its last newlines. */
export function replaceBlocks(text: string, decrypt: (block: string) => string): string {
  let result = "";
  let done = 0;
  for (let block = nextBlock(text, 0); block !== undefined; block = nextBlock(text, done)) {
    const [start, end] = block;
    result += text.slice(done, start) + decrypt(text.slice(start, end));
    done = end;
  }
  if (done === 0) return text;
  result += text.slice(done);
  let length = result.length;
  while (result[length - 1] === "\n") length--;
  return result.slice(0, length);
}
