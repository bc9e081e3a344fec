import { describe, expect, test } from "vitest";
import { attempt } from "../support.js";

const KEYS =
  "{DB_HOST: a, port: 1, user: u, users: [], home: h, host: h, files: [], sites: [], log_dir: /l, which: PROD, " +
  "db: {host: x, port: 5}, nginx: {workers: 2}, 'a:b': 7}";

const resolve = (text, settings = "") =>
  attempt({
    "pillarclass.yml": `jinja: false\n${settings}`,
    "classes/keys.yml": `pillars: ${KEYS}`,
    "nodes/n.yml": `classes: [keys]\npillars:\n  text: |-\n    ${text}\n`,
  });

test.each([
  "cd ${HOME}; su ${USER}; echo ${1} ${@} ${?} ${10} ${SITE} ${DB_PORT_2}",
  "${dir:-/tmp} ${x:=1} ${x:?unset} ${x:+y} ${x: -1} ${x:0:3} ${SHA::7}",
  "${file%.txt} ${f##*/} ${#list[@]} ${!name} ${s//a/b} ${s/a/b} ${s^^} ${s,,} ${args[0]}",
  "${TMP-/tmp} ${DEBUG+set} ${PORT%%/*}",
  "${EDITOR:-${VISUAL:-vi}}",
  "cc $< port > $@; <td>$<span class=x>; ${unclosed",
  "ExecReload=/bin/kill -HUP ${MAINPID}",
  "$<CONFIG> $<LINK_ONLY:Threads::Threads>",
  "${::fqdn} ${nginx::params::user} ${facts['os']['family']}",
  "${DS_PROMETHEUS} ${__field.name} ${__from:date}",
  '${join(",", var.list)} ${a ? b : c}',
  "proxy_set_header Host $host; rewrite ^/(.*)$ /$1;",
])("%s is another tool's, and stays text with no warning", (text) => {
  const { pillars, faults } = resolve(text);
  expect([pillars?.text, faults]).toEqual([text, []]);
});

test.each([
  ["${DB_HSOT}", 'did you mean "DB_HOST"?'],
  ["${PORT}", 'did you mean "port"?'],
  ["${DB:HOST}", "did you mean"],
  ["${port:-80}", "$<port ?? value>"],
  ["${prot:-80}", "$<prot ?? value>"],
  ["${db:port::5432}", "$<db:port ?? value>"],
  ["${pool ?? 10}", "$<pool ?? value>"],
  ["${db::host}", 'did you mean "db:host"?'],
  ["${db::hots}", "or if it is text"],
  ["${port::x}", "$<port ?? value>"],
  ["${ DB_HOST }", 'did you mean "DB_HOST"?'],
  ["${db.host}", 'did you mean "db:host"?'],
  ["${db/host}", 'did you mean "db:host"?'],
  ["${ db:host }", 'did you mean "db:host"?'],
  ["${db['host']}", 'did you mean "db:host"?'],
  ["${target}", "set that key; or if it is text for another tool, write \\${target}"],
  ["pg://${db:host/shop", "on one line"],
  ["pg://$<db:host}/shop", "with no spaces"],
  ["$< db:host >", "with no spaces"],
  ["${my key}", "set that key"],
  ["${主机}", "set that key"],
  ["${${which}}", "set that key"],
  ["${db:${STAGE}}", "set that key"],
])("%s may be a slip, and is an error", (text, help) => {
  const { faults, diagnostics } = resolve(text);
  expect(faults).toEqual(["error unresolved-reference nodes/n.yml:4"]);
  expect(diagnostics[0].help).toContain(help);
});

test("a key that exists is a reference however it is spelt, also inside another tool's text", () => {
  expect(resolve("${DB_HOST} ${LOG:-$<log_dir>}/x $<a\\:b> ${a\\:b}").pillars.text).toBe("a ${LOG:-/l}/x 7 7");
  expect(resolve("${LOG:-$<log_dri>}").faults).toEqual(["error unresolved-reference nodes/n.yml:4"]);
});

test("the key that holds the text is not one that it nearly is", () => {
  const pillars = { TOKEN: "${TOKEN}", port: "${port:-80}" };
  expect(attempt(`pillars: ${JSON.stringify(pillars)}`)).toMatchObject({ pillars, faults: [] });
});

test.each([
  "states: ['app.${ROLE}']",
  "environment: ${STAGE}",
  "classes: [!optional 'hosts.${NAME}']",
  "exports: {a: 1}\npillars: {q: '$[ if exports:a == ${ROLE} ]'}",
  "exports: {a: 1}\npillars: {q: '$[ if exports:a == self:ROLE ]'}",
])("no other tool reads %j", (text) => {
  expect(attempt(text).diagnostics).toMatchObject([{ severity: "error", code: "unresolved-reference" }]);
});

test("reclass takes no text for another tool's", () => {
  const files = { "reclass-config.yml": "", "nodes/n.yml": "parameters:\n  a: ${HOME}" };
  expect(attempt(files).faults).toEqual(["error unresolved-reference nodes/n.yml:2"]);
});

describe("the message", () => {
  test("quotes no part of what may be a password", () => {
    const [{ message }] = attempt("pillars:\n  anything: ab${cd}ef").diagnostics;
    expect(message).toBe("a reference inside this text finds nothing");
  });

  test.each(["${nothing}", "x${db:pasword}", "www.${domian}", "cd /srv/${nothing}"])("names the path of %s", (text) => {
    const [{ message }] = attempt(`pillars:\n  db: {}\n  domain: d\n  a: ${text}`).diagnostics;
    expect(message).toBe(`nothing is found at "${/\{(.*)\}/.exec(text)[1]}"`);
  });

  test("offers no escape for a name, and !unsafe for a script", () => {
    expect(attempt("states: [a.$<nothing>]").diagnostics[0]).not.toHaveProperty("help");
    expect(attempt("states: [a.$<nothing>]").diagnostics[0].message).toContain('"nothing"');
    expect(attempt("pillars:\n  a: |\n    cd /\n    rm ${x}\n").diagnostics[0].help).toContain("!unsafe");
  });

  test.each(["'", '"', ""])("gives an escape that works between the quotes <%s>", (quote) => {
    const file = (text) => `pillars:\n  a: ${quote}rm ${text}${quote}`;
    const [escaped] = /\S+$/.exec(attempt(file("${target}")).diagnostics[0].help);
    expect(attempt(file(escaped)).pillars).toEqual({ a: "rm ${target}" });
  });
});
