"""The two commands. The engine and the Salt modules are in dist/, as in the npm package."""
