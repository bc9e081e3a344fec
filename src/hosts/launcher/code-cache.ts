import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  statSync,
} from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { replaceFile } from "../../sources/replace-file.js";

const WRITABLE_BY_OTHERS = 0o022;

/** Undefined where there is no home, or no user id to tell whose a file is. */
export function cacheFolder({ XDG_CACHE_HOME, HOME = "" }: NodeJS.ProcessEnv): string | undefined {
  const base = XDG_CACHE_HOME || join(HOME, ".cache");
  return isAbsolute(base) && process.geteuid !== undefined ? join(base, "pillarclass") : undefined;
}

/**
 * V8's compiled code for one bundle, in a file. It holds our own code, and nothing from a tree.
 *
 * V8 runs whatever it is given, and checks little more than its own version and the length of the source. So the file
 * must be this user's alone, and it starts with a stamp of what it was made from. The code is then stored twice:
 * comparing the copies finds damage in less time than it takes to load a checksum library.
 *
 * The cache only saves time, so every failure to read or write it is ignored.
 */
export class CodeCache {
  private readonly stamp: Buffer;

  constructor(
    private readonly file: string,
    stamp: string,
  ) {
    this.stamp = Buffer.from(`${stamp}\n`);
  }

  read(): Buffer | undefined {
    try {
      const bytes = readOwnFile(this.file);
      if (bytes === undefined || !this.stamp.equals(bytes.subarray(0, this.stamp.length))) return undefined;
      const middle = (this.stamp.length + bytes.length) >> 1;
      const code = bytes.subarray(this.stamp.length, middle);
      return code.length > 0 && code.equals(bytes.subarray(middle)) ? code : undefined;
    } catch {
      return undefined;
    }
  }

  /** `makeCode` takes time, so it is called only where the file can be written. */
  write(makeCode: () => Buffer): void {
    try {
      if (!makeOwnFolder(dirname(this.file))) return;
      accessSync(dirname(this.file), constants.W_OK);
      const code = makeCode();
      replaceFile(this.file, Buffer.concat([this.stamp, code, code]), { mode: 0o600 });
    } catch {
      // The next run compiles again.
    }
  }
}

function readOwnFile(file: string): Buffer | undefined {
  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(descriptor);
    const isOwn = stats.isFile() && stats.uid === process.geteuid?.() && (stats.mode & WRITABLE_BY_OTHERS) === 0;
    return isOwn ? readFileSync(descriptor) : undefined;
  } finally {
    closeSync(descriptor);
  }
}

/** Under sudo, HOME may be another user's, who could not remove what root left there. A missing home is not made. */
function makeOwnFolder(folder: string): boolean {
  const base = dirname(folder);
  const nearest = [folder, base, dirname(base)].find(existsSync);
  if (nearest === undefined || statSync(nearest).uid !== process.geteuid?.()) return false;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return true;
}
