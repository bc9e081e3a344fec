// The first code that each program runs. The build lowers its syntax, so that any Node can get as far as the check.
import { BundleLoader } from "./bundle-loader.js";
import { setFlagsFor } from "./v8-flags.js";

const OLDEST_NODE = [18, 19] as const;

/** The bundle exports one function for each program, which starts it. */
type Programs = Readonly<Record<string, () => void>>;

/** `folder` is dist/, and `hostRequire` is the `require` of a file in it. */
export function launch(program: string, folder: string, hostRequire: NodeJS.Require): void {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major < OLDEST_NODE[0] || (major === OLDEST_NODE[0] && minor < OLDEST_NODE[1])) {
    const needed = OLDEST_NODE.join(".");
    process.stderr.write(
      `error: pillarclass needs Node ${needed} or later, and ${process.execPath} is ${process.version}\n`,
    );
    process.exitCode = 1;
    return;
  }
  const work = kindOfWork(program, process.argv.slice(2));
  setFlagsFor(work, hostRequire);
  const loader = new BundleLoader(work, folder, hostRequire);
  const programs = loader.require("./pillarclass.cjs") as Programs;
  programs[program]?.();
}

/** The program, and its command if it is going to run one. */
function kindOfWork(program: string, args: readonly string[]): string {
  const [command = ""] = args;
  const runsCommand = /^[a-z]+$/.test(command) && !args.includes("--help") && !args.includes("-h");
  return runsCommand ? `${program}-${command}` : program;
}
