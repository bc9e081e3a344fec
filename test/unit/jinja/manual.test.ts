import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Library } from "../../../src/jinja/library/library.js";
import { render } from "./support.js";

const page = readFileSync(new URL("../../../docs/templates.md", import.meta.url), "utf8");

test("the manual lists exactly the filters of Jinja2 that exist", () => {
  const rows = page.match(/^\| filters for .*/gm).join("");
  const listed = Array.from(rows.matchAll(/`(\w+)`/g), ([, name]) => name);
  expect(listed.sort()).toEqual(
    [...new Library({ filters: [], tests: {}, functions: {}, formats: {} }).filters.keys()].sort(),
  );
});

test("the manual's examples render", () => {
  const world = { minion_id: "web01.example.com", __grains__: { os_family: "Debian", num_cpus: 4, roles: ["web"] } };
  const files = {
    "macros.j2": "{% macro url(host) %}https://{{ host }}{% endmacro %}",
    "data/ports.yml": "[22, 23]",
    "banner.txt": "a\nb",
  };
  const examples = Array.from(page.matchAll(/```yaml\n(?!#)(.*?)```/gs), ([, text]) =>
    render(text, world, files).text.trim(),
  );
  expect(examples).toEqual([
    "classes:\n  - roles.web\npillars:\n  package: apache2\n  workers: 8\n  site: https://web01",
    'pillars:\n  banner: |\n    a\n    b\n  same: "a\\nb"',
    "pillars:\n  open: [22]",
    "pillars:\n  summary: '{{ $labels.instance }} is down'",
  ]);
});
