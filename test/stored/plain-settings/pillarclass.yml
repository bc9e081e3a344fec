dialect: pillar
pillar_roots: {base: [.]}
pillarenv: base
pillar_source_merging_strategy: recurse
pillar_merge_lists: true
pillar_includes_override_sls: true
nodegroups: {all: '*'}
jinja_env: {trim_blocks: true}
jinja_sls_env: {trim_blocks: true}
