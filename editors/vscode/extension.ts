import { homedir } from "node:os";
import { commands, type ExtensionContext, type LogOutputChannel, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;
/** Each restart waits for the one before it, so that there are never two servers. */
let restarts: Promise<void> = Promise.resolve();

async function start(outputChannel: LogOutputChannel): Promise<void> {
  const settings = workspace.getConfiguration("pillarclass");
  const command = settings.get("path", "") || "pillarclass";
  const folder = workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
  const options = settings.get<string[]>("arguments", []).map((each) => each.split("${workspaceFolder}").join(folder));
  // In the workspace's folder, a relative command or a relative entry of the PATH would find a program of the repository.
  const server = { command, args: ["lsp", "--stdio", ...options], options: { cwd: homedir() } };
  // A state's template may be of any language. The server is silent about a file that is in no tree.
  client = new LanguageClient("pillarclass", server, { documentSelector: [{ scheme: "file" }], outputChannel });
  try {
    await client.start();
  } catch {
    client = undefined;
    const message = `"${command} lsp" did not start. Install pillarclass, or set pillarclass.path.`;
    void window.showErrorMessage(message, "Open Settings").then((choice) => {
      if (choice !== undefined) void commands.executeCommand("workbench.action.openSettings", "pillarclass");
    });
  }
}

export function activate({ subscriptions }: ExtensionContext): Promise<void> {
  const output = window.createOutputChannel("pillarclass", { log: true });
  const restart = (): Promise<void> => {
    const startAgain = (): Promise<void> => start(output);
    restarts = restarts.then(deactivate).then(startAgain, startAgain);
    return restarts;
  };
  subscriptions.push(
    output,
    commands.registerCommand("pillarclass.restart", restart),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("pillarclass") && restart()),
  );
  return restart();
}

export async function deactivate(): Promise<void> {
  await client?.dispose();
}
