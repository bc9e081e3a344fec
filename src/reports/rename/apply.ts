import {
  chmodSync,
  chownSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { startOf } from "../../base/diagnostics/source.js";
import { fault, TreeError } from "../../base/diagnostics/tree-error.js";
import { treeChanging } from "../../sources/deploy-watch.js";
import { reasonOf } from "../../sources/text.js";
import type { RenamePlan, TextEdit } from "./plan.js";

/** The edits' offsets count neither a BOM nor the CR of a CRLF, and the file keeps both. */
function edited(saved: string, edits: readonly TextEdit[]): string {
  const uncounted = Array.from(saved.matchAll(/^\ufeff|(?<=\r)\n/g), ({ index }) => index);
  const inSaved = (offset: number): number => uncounted.reduce((at, index) => (index <= at ? at + 1 : at), offset);
  return edits.reduceRight((text, edit) => {
    const [start, end] = [inSaved(edit.start), inSaved(edit.end)];
    if (saved.slice(start, end) !== edit.old) throw treeChanging(edit.file);
    return text.slice(0, start) + edit.text + text.slice(end);
  }, saved);
}

function writeLike(path: string, text: string, { mode, uid, gid }: Stats): void {
  writeFileSync(path, text, { mode: 0o600, flag: "wx" });
  const made = statSync(path);
  // Only root can give a file away, but a member of its group can keep that.
  if (process.getuid?.() === 0) chownSync(path, uid, gid);
  else if (made.gid !== gid && process.getgroups?.().includes(gid)) chownSync(path, made.uid, gid);
  chmodSync(path, mode);
}

function removeEmptyFolders(folder: string): void {
  for (let at = folder; lstatSync(at).isDirectory() && readdirSync(at).length === 0; at = dirname(at)) rmdirSync(at);
}

/**
 * Carries out all of a plan, or none of it. Both texts of each file are first written beside it, so that a full disk
 * stops the rename before it begins, and to undo it needs no room. Throws a `TreeError`.
 */
export function applyRename(root: string, { edits, moves }: RenamePlan): void {
  const spares: string[] = [];
  const undos: (() => void)[] = [];
  let inHand = ".";
  try {
    const staged = [...new Set(edits.map(({ file }) => file))].map((file) => {
      inHand = file;
      const real = realpathSync(resolve(root, file));
      const [saved, stats] = [readFileSync(real, "utf8"), statSync(real)];
      const spare = (ending: string, text: string): string => {
        // No command reads a file whose name starts with a dot.
        const path = join(dirname(real), `.${basename(real)}.${process.pid}.${ending}`);
        spares.push(path);
        writeLike(path, text, stats);
        return path;
      };
      const own = edits.filter((edit) => edit.file === file);
      return { file, real, next: spare("new", edited(saved, own)), last: spare("old", saved) };
    });
    for (const { file, real, next, last } of staged) {
      inHand = file;
      renameSync(next, real);
      undos.push(() => renameSync(last, real));
    }
    for (const move of moves) {
      inHand = move.to;
      const [from, to] = [resolve(root, move.from), resolve(root, move.to)];
      if (lstatSync(to, { throwIfNoEntry: false }) !== undefined) throw treeChanging(move.to);
      if (mkdirSync(dirname(to), { recursive: true }) !== undefined) undos.push(() => removeEmptyFolders(dirname(to)));
      renameSync(from, to);
      undos.push(() => renameSync(to, from));
    }
  } catch (error) {
    for (const undo of undos.reverse()) undo();
    if (error instanceof TreeError) throw error;
    const message = `${inHand} cannot be written: ${reasonOf(error)}`;
    throw fault("unsafe-rename", message, [startOf(inHand)], "no file has changed");
  } finally {
    for (const spare of spares) rmSync(spare, { force: true });
  }
  for (const { from } of moves) removeEmptyFolders(dirname(resolve(root, from)));
}
