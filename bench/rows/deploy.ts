import { cpSync } from "node:fs";
import { writeFiles } from "../fleet/write.js";
import { commitAll, git, outputOf, saltScript } from "../processes.js";
import { count, type Result } from "../result.js";
import type { Workspace } from "../workspace.js";

const CLASSES = 40;
const REQUESTS_A_NODE = 10;
const RELEASES = ["old", "newer"];

interface Counts {
  readonly right: number;
  readonly wrong: number;
  readonly refused: number;
  readonly deploys: number;
}

/** Every file differs between releases, and half of the classes exist in only one. */
function writeRelease(root: string, release: string): void {
  const names = Array.from({ length: CLASSES }, (_, index) => `${index % 2 === 0 ? "both" : release}/class${index}`);
  const lines = (index: number): string[] =>
    Array.from({ length: 30 }, (_, line) => `  key${index}_${line}: ${release}`);
  writeFiles(root, {
    "nodes/web.yml": `classes: [${names.join(", ").replaceAll("/", ".")}]\n`,
    ...Object.fromEntries(
      names.map((name, index) => [`classes/${name}.yml`, `pillars:\n${lines(index).join("\n")}\n`]),
    ),
  });
}

export async function* deploy(workspace: Workspace): AsyncGenerator<Result> {
  const checkout = workspace.subfolder("deployed-by-git");
  const folders = RELEASES.map((release) => {
    const folder = workspace.subfolder(`release-${release}`);
    writeRelease(folder, release);
    if (release !== RELEASES[0]) git(checkout, "rm", "-r", ".");
    cpSync(folder, checkout, { recursive: true });
    commitAll(checkout);
    git(checkout, "branch", release);
    return folder;
  });
  const copy = workspace.subfolder("deployed-by-rsync");
  const tools = {
    "git checkout": {
      path: checkout,
      deploys: RELEASES.map((name) => ["git", "-C", checkout, "checkout", "-q", name]),
    },
    "rsync --delete": { path: copy, deploys: folders.map((folder) => ["rsync", "-a", "--delete", `${folder}/`, copy]) },
  };
  for (const [tool, { path, deploys }] of Object.entries(tools)) {
    const requests = workspace.nodes * REQUESTS_A_NODE;
    const job = { stanza: { path }, scratch: workspace.subfolder("cache"), node: "web", deploys, requests };
    const counts: Counts = JSON.parse(outputOf(saltScript("deploy", job)));
    yield {
      work: `requests during ${counts.deploys} deploys by \`${tool}\``,
      tree: `${CLASSES} classes`,
      ours: `${count(counts.wrong)} wrong answers in ${count(counts.right + counts.wrong)}`,
      outcome: `${count(counts.refused)} more failed with \`tree-changing\``,
      isFault: counts.wrong > 0,
    };
  }
}
