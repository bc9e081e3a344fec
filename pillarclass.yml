# The example fleet. Its two environments share one folder of states.
file_roots:
  base: [states]
  staging: [states]
