import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { PROJECT, PYTHON_ENV, venv } from "./python.js";

/** The `bin` folder of `.venv/tools/NAME`, which holds these packages from conda-forge and is made on first use. */
export function condaPrograms(name: string, specs: string[]): string {
  const folder = join(PROJECT, ".venv", "tools", name);
  const receipt = join(folder, "installed.txt");
  const wanted = specs.join("\n");
  if (!existsSync(receipt) || readFileSync(receipt, "utf8") !== wanted) {
    const python = join(venv("conda"), "python");
    console.error(`Installing ${specs.join(", ")} into .venv/tools/${name}`);
    rmSync(folder, { recursive: true, force: true });
    const script = join(PROJECT, "test", "support", "conda_install.py");
    execFileSync(python, [script, folder, ...specs], { env: PYTHON_ENV, stdio: ["ignore", 2, 2] });
    writeFileSync(receipt, wanted);
  }
  return join(folder, "bin");
}

function sopsFolder() {
  return condaPrograms("sops", ["go-sops", "age"]);
}

/** Puts `sops` and `age` on the PATH of this process, and so of all that it starts. */
export function useSops() {
  const folder = sopsFolder();
  const path = process.env.PATH ?? "";
  if (!path.split(delimiter).includes(folder)) process.env.PATH = folder + delimiter + path;
  process.env.SOPS_DISABLE_VERSION_CHECK = "1";
}

function output(program: string, args: string[], input: string | Uint8Array = "") {
  return execFileSync(program, args, { input, encoding: "utf8", stdio: "pipe" });
}

/** A new PGP key in a folder of its own. `remove` stops the agent that gpg starts for it, and deletes the folder. */
export function makePgpKey({ passphrase = "", algorithm = "future-default" } = {}) {
  const keydir = mkdtempSync(join(tmpdir(), "gpg-"));
  const gpg = (args: string[], input?: string | Uint8Array) =>
    output("gpg", ["--homedir", keydir, "--batch", ...args], input);
  const unattended = ["--pinentry-mode", "loopback", "--passphrase", passphrase];
  const usage = algorithm.startsWith("rsa") ? "encr" : "default";
  gpg([...unattended, "--quick-generate-key", "pillarclass-test", algorithm, usage, "never"]);
  const stopAgent = () => output("gpgconf", ["--homedir", keydir, "--kill", "all"]);
  return {
    keydir,
    gpg,
    stopAgent,
    /** An armoured block, which ends in a newline. */
    encrypt: (plaintext: string | Uint8Array) => gpg(["--armor", "--encrypt", "-r", "pillarclass-test"], plaintext),
    remove() {
      stopAgent();
      rmSync(keydir, { recursive: true, force: true });
    },
  };
}

/** A new age key in a folder of its own, which `remove` deletes. */
export function makeAgeKey() {
  useSops();
  const folder = mkdtempSync(join(tmpdir(), "age-"));
  const keyFile = join(folder, "keys.txt");
  output("age-keygen", ["-o", keyFile]);
  const recipient = output("age-keygen", ["-y", keyFile]).trim();
  return {
    keyFile,
    recipient,
    /** The text of a SOPS file. `flags` are those of sops, such as `--encrypted-regex`. */
    encrypt(yaml: string, ...flags: string[]) {
      const file = join(folder, "plain.yml");
      writeFileSync(file, yaml);
      return output("sops", ["--encrypt", "--age", recipient, ...flags, file]);
    },
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}
