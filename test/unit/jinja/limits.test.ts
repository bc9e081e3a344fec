import { afterEach, expect, test } from "vitest";
import { LIMITS } from "../../../src/base/values/limits.js";
import { LIMIT_CASES, LIMIT_FILES } from "./limit-cases.js";
import { faultOf, render } from "./support.js";

const world = { salt: () => null, __grains__: { long: "a".repeat(200) } };
const { templateSteps } = LIMITS;

afterEach(() => {
  Object.assign(LIMITS, { templateSteps });
});

// Most cases run until their steps are gone, so they get a twentieth, unless PILLARCLASS_FULL_LIMITS is set.
test.each(LIMIT_CASES.map((template) => [template.slice(0, 150), template]))("%j is refused", (_, template) => {
  if (!process.env.PILLARCLASS_FULL_LIMITS) Object.assign(LIMITS, { templateSteps: templateSteps / 20 });
  const { code, message } = faultOf(template, world, LIMIT_FILES);
  expect(code).toBe("limit-exceeded");
  // That is the last resort, for a stack that has overflowed.
  expect(message).not.toBe("the template is nested too deep");
});

test.each([
  ["{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "10000000 steps"],
  ["{% for a in range(9000) %}{{ 'x' * 1000 }}{% endfor %}", "8 MiB"],
  ["{{ '€' * 3000000 }}", "8 MiB"],
])("%s meets the limit of %s", (template, limit) => {
  expect(faultOf(template).message).toContain(limit);
});

test.each([
  ["100,000 lines", "{% for i in range(100000) %}k{{ i }}: {{ i * 2 }}\n{% endfor %}{{ 'done' }}"],
  ["8 MiB of output", "{{ 'x' * (8 * 1024 * 1024 - 4) }}done"],
  [
    "a macro 190 deep",
    "{% macro m(n) %}{% if n %}{{ m(n - 1) | trim }}{% else %}done{% endif %}{% endmacro %}{{ m(190) }}",
  ],
  ["brackets 190 deep", `{{ ${"(".repeat(190)}'done'${")".repeat(190)} }}`],
  [
    "1,000 branches",
    `{% if 0 %}${"{% elif 0 %}".repeat(1000)}{% else %}{{ ${"'' ~ ".repeat(1000)}'done' }}{% endif %}`,
  ],
  [
    "text grown 20,000 times",
    "{% set n = namespace(s='') %}{% for i in range(20000) %}{% set n.s = n.s ~ 'a line ' ~ i %}{% endfor %}{{ n.s }}done",
  ],
  [
    "a list of 50,000, sorted",
    "{% set l = [] %}{% for i in range(50000) %}{% do l.append('h' ~ i * 7919 % 50000) %}{% endfor %}{{ l | sort | unique | join }}done",
  ],
])("%s is within the limits", (_, template) => {
  expect(render(template).text.endsWith("done")).toBe(true);
});
