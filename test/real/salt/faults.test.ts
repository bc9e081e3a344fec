import { chmodSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { execute, PYTHON, Site } from "./support/site.js";

const TREE = {
  "pillarclass.yml": String.raw`node_patterns: {'/^(a+)+$/': [echo], '/^n\d+$/': [echo]}`,
  "classes/echo.yml": "pillars: {me: {{ salt['test.echo'](minion_id) }} }",
  "nodes/plain.yml": "pillars: {fine: true}",
  "nodes/killer.yml": "pillars: {a: {{ salt['trouble.signal_engine']('SIGKILL') | length }} }",
  "nodes/stopper.yml": "pillars: {a: {{ salt['trouble.signal_engine']('SIGSTOP') | length }} }",
  "nodes/raiser.yml": "pillars:\n  a: {{ salt['trouble.fail']() }}",
  "nodes/recurser.yml": "pillars: {inner: {{ salt['trouble.compile'](minion_id) | json }} }",
  "nodes/surrogate.yml": "pillars:\n  a: {{ salt['trouble.half_a_pair']() | json }}",
};

const TROUBLE = `
import signal
import psutil
import salt.pillar

def signal_engine(name):
    for child in psutil.Process().children():
        if "salt-engine" in " ".join(child.cmdline()):
            child.send_signal(getattr(signal, name))
    return "more than a pipe holds" * 100000

def fail():
    raise RuntimeError("hunter2")

def compile(minion):
    return salt.pillar.Pillar(dict(__opts__), {}, minion, "base").compile_pillar()

def half_a_pair():
    return "\\ud800"
`;

const error = (pattern) => ({ _errors: [expect.stringMatching(pattern)] });

const FAULTS = {
  stanzas: [
    { fine: true },
    { fine: true },
    error(/error\[tree-not-found\].*\/no\/such\/tree/),
    error(/takes only `path`, not `pth`/),
    error(/must hold options/),
    error(/`path` must be a folder/),
  ],
  bad_settings: [
    error(/cannot start Node at \/no\/such\/node/),
    error(/ended before it answered \(exit status 1\)/),
    error(/pillarclass_timeout must be a number/),
  ],
  killed_while_idle: { fine: true },
  killed_in_a_salt_call: error(/ended before it answered \(signal 9\)/),
  killed_while_busy: error(/ended before it answered \(signal 9\)/),
  slow_regex: { ...error(/no answer within 0.5 s/), left: 0 },
  stopped_before_a_large_answer: error(/no answer within 5 s/),
  salt_call_raises: error(
    /error\[salt-function\]: the Salt function "trouble.fail" failed at nodes\/raiser.yml:2:\d+$/,
  ),
  unsendable: error(/error\[(encoding|yaml-syntax)\]/),
  forked: { child: [{ me: "n1" }, 1], parent: { me: "n2" }, kept: true },
  worker_killed: true,
  endless_recursion: {
    inner: expect.objectContaining({ inner: expect.objectContaining({ inner: error(/without end/) }) }),
  },
  threads: Array.from({ length: 120 }, (_, index) => `n${index}`),
};

// In a worker of its own, beside the others, since it waits for the default deadline.
const HANG = { never_answers: { ...error(/no answer within 30 s/), left: 0 } };

let site: Site;
let results = {};

async function play(names) {
  const script = join(import.meta.dirname, "support/faults.py");
  const { status, stdout, stderr } = await execute(PYTHON, [script, site.master, ...names], { timeout: 280_000 });
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

beforeAll(async () => {
  site = new Site(TREE, { "own/modules/trouble.py": TROUBLE, sleeper: "#!/bin/sh\nexec sleep 100\n" });
  chmodSync(join(site.dir, "sleeper"), 0o755);
  await site.configureMaster({ module_dirs: [join(site.dir, "own")] });
  await site.install(site.master, "--path", site.tree);
  results = Object.assign(...(await Promise.all([play(Object.keys(FAULTS)), play(Object.keys(HANG))])));
});
afterAll(() => site.close());

test.each(Object.entries({ ...FAULTS, ...HANG }))(
  "%s: an answer or an error, and the next request works",
  (name, outcome) => {
    expect(results[name]).toEqual({ outcome, next: { fine: true } });
  },
);

test("no engine outlives its worker", async () => {
  await expect.poll(() => site.engines(), { timeout: 10_000 }).toEqual([]);
});
