import { figure, type Result } from "./result.js";

const WIDTH = 1040;
const LEFT = 600;
const RIGHT = 70;
const TOP = 64;
const ROW = 28;

function text(x: number, y: number, content: string, attributes: string = ""): string {
  const escaped = content.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return `<text x="${x}" y="${y}" ${attributes}>${escaped}</text>`;
}

function upright(x: number, top: number, bottom: number, attributes: string): string {
  return `<line x1="${x}" x2="${x}" y1="${top}" y2="${bottom}" ${attributes}/>`;
}

/** A bar for each ratio to a peer, from 1 on a logarithmic scale. */
export function chart(results: readonly Result[], caption: string): string {
  const bars = results.flatMap(({ speedup, ...result }) => (speedup ? [{ ...result, ...speedup }] : []));
  const powers = bars.map(({ times }) => Math.log10(times));
  const [low, high] = [Math.floor(Math.min(0, ...powers)), Math.ceil(Math.max(1, ...powers))];
  const x = (times: number): number =>
    Math.round(LEFT + ((Math.log10(times) - low) / (high - low)) * (WIDTH - LEFT - RIGHT));
  const bottom = TOP + bars.length * ROW;
  const ticks = Array.from({ length: high - low + 1 }, (_, index) => 10 ** (low + index));
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 56}" width="${WIDTH}" font-family="sans-serif" font-size="13" fill="#1f2328">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    text(16, 26, "How many times as fast pillarclass is", 'font-size="17" font-weight="bold"'),
    text(16, 46, "The scale is logarithmic.", 'fill="#59636e"'),
    ...ticks.flatMap((tick) => [
      upright(x(tick), TOP, bottom, 'stroke="#d1d9e0"'),
      text(x(tick), bottom + 16, `${figure(tick)}×`, 'text-anchor="middle" fill="#59636e"'),
    ]),
    ...bars.flatMap(({ work, tree, peer, times }, index) => {
      const y = TOP + index * ROW;
      const [from, to] = [x(Math.min(1, times)), x(Math.max(1, times))];
      return [
        text(LEFT - 10, y + 18, `${work.replaceAll("`", "")} (${tree}), against ${peer}`, 'text-anchor="end"'),
        `<rect x="${from}" y="${y + 5}" width="${to - from}" height="18" fill="${times >= 1 ? "#2f7fd1" : "#d9822b"}"/>`,
        text(to + 8, y + 18, `${figure(times)}×`),
      ];
    }),
    text(16, bottom + 42, caption, 'font-size="11" fill="#59636e"'),
    "</svg>\n",
  ].join("\n");
}
