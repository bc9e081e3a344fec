# yaml-language-server: $schema=../.schemas/class.schema.json

# This file is named after the minion's id. Its values win over those of its classes.
classes:
  - roles.web
pillars:
  nginx:
    port: 8080
