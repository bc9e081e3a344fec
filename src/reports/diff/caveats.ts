import { SETTINGS_FILE } from "../../model/settings.js";
import { isWithin } from "../../sources/files.js";
import { GitFiles } from "../../sources/git/files.js";
import type { Request } from "../../workspace/request.js";

function gitFilesOf({ tree }: Request): GitFiles[] {
  return tree.cache.files instanceof GitFiles ? [tree.cache.files] : [];
}

function outsideRepository(sides: readonly GitFiles[]): string[] {
  const paths = [...new Set(sides.flatMap(({ outside }) => [...outside]))].sort();
  const outermost: string[] = [];
  for (const path of paths) if (!outermost.some((folder) => isWithin(path, folder))) outermost.push(path);
  return outermost.map((path) => `${path} is outside the repository, and was read as it is now`);
}

function realFolders({ tree, settings }: Request): string[] {
  const folders = new Set([...tree.folders, ...[...settings.fileRoots.values()].flat()]);
  return [...folders].flatMap((folder) => tree.cache.files.realPath(folder) ?? []);
}

/** Absolute paths in the settings, or links, can lead two folders to the same files. */
function sharedFolders(before: Request, after: Request): string[] {
  const others = realFolders(after);
  const shared = realFolders(before).filter((folder) => others.includes(folder));
  return shared.map((folder) => `both sides read the same folder, ${folder}`);
}

/** Where some node's grains are not known, an edited file that no node reads may be one that they would choose. */
function behindGrains(before: Request, after: Request): string[] {
  const { cache, classes } = after.tree;
  const read = new Set(cache.reads.checked.map(({ path }) => path));
  if (![...read].some((path) => /grain|[GPS]@|nodegroup/.test(cache.textOf(path)))) return [];
  if (after.nodeIds().every((id) => after.givenInputs(id).grains !== undefined)) return [];
  const isEdited = (path: string): boolean => cache.textOf(path) !== before.tree.cache.textOf(path);
  const [first, ...others] = classes.all().found.filter(({ path }) => !read.has(path) && isEdited(path));
  if (first === undefined) return [];
  const files = others.length === 0 ? first.path : `${first.path} and ${others.length} more`;
  return [`no node reads the edit to ${files}, unless its grains choose that; give them with --grains-by-node`];
}

/** What a comparison of these two could not see, and what it took from elsewhere. Ask once it is done. */
export function caveatsOf(before: Request, after: Request): string[] {
  const [old, now] = [before.settings, after.settings];
  const fromGit = [before, after].flatMap(gitFilesOf);
  const caveats = fromGit.length > 0 ? outsideRepository(fromGit) : sharedFolders(before, after);
  if (before.borrowsSettings || after.borrowsSettings) {
    caveats.push(`a revision has no ${SETTINGS_FILE}, so it was read with the working tree's`);
  }
  if (old.dialect !== now.dialect) caveats.push(`the dialect changes from ${old.dialect} to ${now.dialect}`);
  if ((old.fileRoots.size === 0) !== (now.fileRoots.size === 0)) {
    caveats.push("only one side sets file_roots, so the states were not compared; name their folder with --states");
  }
  const patternsGiveClasses = [...old.nodePatterns, ...now.nodePatterns].some(({ classes }) => classes.length > 0);
  if (patternsGiveClasses && !after.options.listsEveryMinion) {
    caveats.push("minions that match node_patterns and have no file were not compared; name them with --ids");
  }
  caveats.push(...behindGrains(before, after));
  if ((old.hostPillar ?? now.hostPillar) !== undefined && !after.options.merged) {
    caveats.push("the keys of host_pillar itself were not compared; add --merged");
  }
  return caveats;
}
