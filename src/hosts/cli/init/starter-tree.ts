import classSchema from "../../../../schemas/class.schema.json" with { type: "json" };
import settingsSchema from "../../../../schemas/settings.schema.json" with { type: "json" };

const SETTINGS = `# yaml-language-server: $schema=.schemas/settings.schema.json

# A minion that has no node fails. If such minions are to get nothing, say so here:
# node_patterns: {'*': []}
`;

const BASE = `# yaml-language-server: $schema=../.schemas/class.schema.json

# What every minion gets. Its states go here too, as in "states: [ssh, ntp]".
pillars:
  domain: example.com
  packages: [curl]
`;

const WEB = `# yaml-language-server: $schema=../../.schemas/class.schema.json

classes:
  - base
pillars:
  # A list adds to the one that it inherits.
  packages: [nginx]
  nginx:
    port: 80
    # A reference takes the minion's final value, whichever file sets it.
    server_name: www.$<domain>
`;

const NODE = `# yaml-language-server: $schema=../.schemas/class.schema.json

# This file is named after the minion's id. Its values win over those of its classes.
classes:
  - roles.web
pillars:
  nginx:
    port: 8080
`;

const WORKFLOW = `# Checks the tree, and shows what a pull request changes for each minion.
name: pillarclass
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install pillarclass
        env:
          # Set this variable of the repository to where pillarclass is, as git+URL#COMMIT.
          PILLARCLASS_SOURCE: \${{ vars.PILLARCLASS_SOURCE }}
        run: npm install --global --install-links --allow-git=all "\${PILLARCLASS_SOURCE:?set this variable}"
      - name: Check every node
        run: pillarclass check --output github
      - name: Show what changes
        if: github.event_name == 'pull_request' && !cancelled()
        run: pillarclass diff "origin/$GITHUB_BASE_REF" --output markdown >> "$GITHUB_STEP_SUMMARY"
`;

/** The text of each file, by its path. The schemas are copies, so that the editor's lines hold in every clone. */
export const STARTER_TREE: Readonly<Record<string, string>> = {
  "pillarclass.yml": SETTINGS,
  "classes/base.yml": BASE,
  "classes/roles/web.yml": WEB,
  "nodes/web01.yml": NODE,
  ".schemas/class.schema.json": `${JSON.stringify(classSchema, null, 2)}\n`,
  ".schemas/settings.schema.json": `${JSON.stringify(settingsSchema, null, 2)}\n`,
  ".github/workflows/pillarclass.yml": WORKFLOW,
};
