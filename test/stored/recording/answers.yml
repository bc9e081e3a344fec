test.echo:
  - args:
      - hello
    kwargs: {}
    node: web1
    returns: hello
