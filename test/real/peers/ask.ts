import { join } from "node:path";
import { runPython, SALT } from "../../support/python.js";

/** For each question, `{value}` in the form that `typed` gives, or `{error}`. */
export function ask(tool, questions) {
  const environment = tool.includes("reclass") ? "reclass" : SALT;
  return JSON.parse(runPython(environment, join(import.meta.dirname, "ask.py"), [tool, questions]));
}
