import { Graphviz } from "@hpcc-js/wasm-graphviz";
import { fault } from "../../../base/diagnostics/tree-error.js";
import type { Graph } from "../../../reports/graph.js";
import { arrowsIn, graphDot } from "./graph-report.js";

/** The time of a layout grows steeply with the arrows, and nobody could read more. */
const MOST_ARROWS = 1000;

/** Throws a `TreeError` for a graph that is too large to draw. */
export async function graphSvg(graph: Graph): Promise<string> {
  const arrows = arrowsIn(graph);
  if (arrows > MOST_ARROWS) {
    const message = `the picture would have ${arrows} arrows, and the limit is ${MOST_ARROWS}`;
    throw fault("limit-exceeded", message, [], "name one node, or give --output dot to Graphviz's sfdp");
  }
  return (await Graphviz.load()).dot(graphDot(graph), "svg");
}
