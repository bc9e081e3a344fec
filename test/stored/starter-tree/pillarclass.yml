# yaml-language-server: $schema=.schemas/settings.schema.json

# A missing class or an unresolved reference is an error, and not just a warning.
strict: true
