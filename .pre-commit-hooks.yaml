- id: pillarclass-check
  name: pillarclass check
  description: Resolves every node, and reports each fault in the tree once.
  entry: pillarclass check
  language: node
  # An edit to one class, or its removal, can break any node.
  pass_filenames: false
  always_run: true
