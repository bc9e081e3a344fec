import { expect, test } from "vitest";
import samples from "../../cases/jinja.json" with { type: "json" };
import { faultOf, render } from "./support.js";

test.each(samples.cases.filter((each) => "output" in each))("$name renders", ({ template, files, output }) => {
  expect(render(template, samples.context, files).text).toBe(output);
});

test.each(samples.cases.filter((each) => !("output" in each)))("$name fails", ({ template, files }) => {
  const { code, positions } = faultOf(template, samples.context, files);
  expect([code, positions[0].line]).toEqual(["template", 1]);
});
