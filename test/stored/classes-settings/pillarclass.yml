dialect: saltclass
classes_dir: [classes]
nodes_dir: nodes
lists: append
list_keys: {users: name}
references: braces
jinja: true
strict: true
rules:
  class-not-found: off
  ambiguous-class: off
  class-cycle: off
  class-name-changed: off
  unknown-key: off
  unresolved-reference: off
  undefined-variable: off
  state-not-found: off
  empty-pillar: off
  unused-class: off
  type-changed: off
  repeat-dropped: off
  empty-glob: off
  reference-in-key: off
  stale-read: off
  stray-file: off
  unused-target: off
  list-replaced: off
  pillar-overlap: off
  duplicate-key: off
node_patterns: {'*': [a]}
vendored: [classes/vendor]
answers: answers.yml
host_pillar: pillar
use_host_pillar: true
hide: ['app:*']
show: ['app:name']
