classes:
  - base
states:
  - postgres
pillars:
  packages: [postgresql]
  postgres:
    port: 5432
    version: "16"
    checkpoint_completion_target: 0.9
  firewall:
    allow: [$<postgres:port>]
schema:
  properties:
    postgres:
      required: [port]
      properties:
        port: {type: integer, maximum: 65535}
