# yaml-language-server: $schema=../../.schemas/class.schema.json

classes:
  - base
pillars:
  # A list adds to the one that it inherits.
  packages: [nginx]
  nginx:
    port: 80
    # A reference takes the minion's final value, whichever file sets it.
    server_name: www.${domain}
