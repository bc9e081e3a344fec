/** Sends the findings of all trees as the protocol's diagnostics. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Connection, DiagnosticSeverity, Diagnostic as EditorDiagnostic } from "vscode-languageserver";
import type { Severity } from "../../base/diagnostics/diagnostic.js";
import { describeChain, printable } from "../../base/diagnostics/render.js";
import { SETTINGS_FILE } from "../../model/settings.js";
import { count, someOf } from "../cli/formats/words.js";
import type { OpenDocuments } from "./open-documents.js";
import type { FileRange } from "./ranges.js";
import type { ServedTree } from "./served-tree.js";
import type { ShownFinding } from "./shown-findings.js";

const SEVERITIES: Readonly<Record<Severity, DiagnosticSeverity>> = { error: 1, warning: 2, note: 3 };

const FIRST_LINE = { start: { line: 0, character: 0 }, end: { line: 0, character: 0 } };

function messageOf({ message, help, nodes, chain, isSampled }: ShownFinding): string {
  const hit = nodes.length > 0 && `on ${isSampled ? "at least " : ""}${count(nodes.length, "node")}: ${someOf(nodes)}`;
  const lines = [message, help && `help: ${help}`, hit, describeChain(chain)];
  return lines.flatMap((line) => (line ? printable(line) : [])).join("\n");
}

export class Publisher {
  /** What each file was last sent, as JSON. */
  private sent = new Map<string, string>();

  constructor(
    private readonly connection: Connection,
    private readonly documents: OpenDocuments,
  ) {}

  diagnosticOf(finding: ShownFinding, place: FileRange): EditorDiagnostic {
    const { severity, code, places, positions } = finding;
    const relatedInformation = places.slice(1).map((other, index) => ({
      location: this.documents.locationOf(other),
      message: printable(positions[index + 1]?.label ?? "also involved"),
    }));
    return {
      range: this.documents.locationOf(place).range,
      severity: SEVERITIES[severity],
      code,
      source: "pillarclass",
      message: messageOf(finding),
      ...(relatedInformation.length > 0 ? { relatedInformation } : {}),
    };
  }

  /** Sends what has changed. A file whose text has changed is always sent, since an editor may have dropped its marks. */
  publish(trees: readonly ServedTree[]): void {
    const byFile = new Map<string, Map<string, EditorDiagnostic>>(
      this.documents.all().map(({ file }) => [file, new Map()]),
    );
    for (const tree of trees) {
      for (const finding of tree.findings) {
        for (const place of finding.places.length > 0 ? finding.places.slice(0, 1) : this.placesForTree(tree)) {
          const diagnostic = this.diagnosticOf(finding, place);
          // Two trees may share a file, and find the same in it.
          byFile.set(place.file, (byFile.get(place.file) ?? new Map()).set(JSON.stringify(diagnostic), diagnostic));
        }
      }
    }
    const sent = new Map<string, string>();
    for (const file of new Set([...byFile.keys(), ...this.sent.keys()])) {
      const diagnostics = [...(byFile.get(file)?.values() ?? [])];
      const params = { uri: this.documents.uriOf(file), version: this.documents.get(file)?.version, diagnostics };
      const json = JSON.stringify(params);
      if (byFile.has(file)) sent.set(file, json);
      if (this.sent.get(file) !== json) void this.connection.sendDiagnostics(params);
    }
    this.sent = sent;
  }

  /** Where to show a finding that is about no line. */
  private placesForTree(tree: ServedTree): FileRange[] {
    const settings = join(tree.options.root, SETTINGS_FILE);
    const open = this.documents.all().map(({ file }) => file);
    return (existsSync(settings) ? [settings] : open.filter((file) => tree.holds(file))).map((file) => ({
      file,
      range: FIRST_LINE,
    }));
  }
}
