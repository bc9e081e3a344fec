import { expect, test } from "vitest";
import samples from "../cases/jinja.json" with { type: "json" };
import { render } from "./support.js";

test.each(samples.cases)("$name", ({ template, files, output }) => {
  expect(render(template, samples.context, files).text).toBe(output);
});
