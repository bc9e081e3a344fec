import { fileURLToPath, pathToFileURL } from "node:url";
import type { Location } from "vscode-languageserver";
import { EditorText, type FileRange } from "./ranges.js";

export interface OpenDocument {
  /** Absolute. */
  readonly file: string;
  /** As the editor spells it. */
  readonly uri: string;
  readonly version: number;
  readonly text: EditorText;
}

/** It is undefined for a document that is no file on this machine, such as one side of a diff. */
export function pathOf(uri: string): string | undefined {
  try {
    return fileURLToPath(uri);
  } catch {
    return undefined;
  }
}

/** The files that the editor has open. */
export class OpenDocuments {
  /** Their texts as the engine reads them, by their absolute paths. */
  readonly drafts: Map<string, string> = new Map();
  private readonly byFile = new Map<string, OpenDocument>();

  all(): OpenDocument[] {
    return [...this.byFile.values()];
  }

  get(file: string | undefined): OpenDocument | undefined {
    return this.byFile.get(file ?? "");
  }

  set(file: string, uri: string, version: number, text: string): OpenDocument {
    const document = { file, uri, version, text: new EditorText(file, text) };
    this.byFile.set(file, document);
    this.drafts.set(file, document.text.source.text);
    return document;
  }

  delete(file: string): void {
    this.byFile.delete(file);
    this.drafts.delete(file);
  }

  uriOf(file: string): string {
    return this.get(file)?.uri ?? pathToFileURL(file).href;
  }

  locationOf({ file, range }: FileRange): Location {
    return { uri: this.uriOf(file), range: this.get(file)?.text.forEditor(range) ?? range };
  }
}
