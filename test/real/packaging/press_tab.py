"""Types lines into a real shell on a terminal, and presses Tab after each: press_tab.py SHELL LINE...

Prints what each line has become, one a line. $HOME must be an empty folder.
"""

import os
import pty
import select
import signal
import sys
import time
from pathlib import Path

# Each loads the completion, and makes Ctrl-T move the line to ~/lines.
SETUPS = {
    "bash": (
        ".bashrc",
        r"""eval "$(pillarclass completion bash)"
bind -x '"\C-t": printf "%s\n" "$READLINE_LINE" >> ~/lines; READLINE_LINE=; READLINE_POINT=0'
""",
    ),
    "zsh": (
        ".zshrc",
        r"""mkdir ~/functions; pillarclass completion zsh > ~/functions/_pillarclass; fpath=(~/functions $fpath)
autoload -U compinit; compinit -u
move-line() { print -r -- "$BUFFER" >> ~/lines; BUFFER= }
zle -N move-line; bindkey '^T' move-line
""",
    ),
    "fish": (
        ".config/fish/config.fish",
        r"""pillarclass completion fish | source
set -g fish_autosuggestion_enabled 0
bind \ct 'commandline >> ~/lines; commandline ""'
""",
    ),
}

shell, *lines = sys.argv[1:]
home = Path.home()
setup_file, setup = SETUPS[shell]
(home / setup_file).parent.mkdir(parents=True, exist_ok=True)
(home / setup_file).write_text(setup)
# Without this folder, fish starts reading every manual page in the background.
(home / ".cache/fish/generated_completions").mkdir(parents=True)
results = home / "lines"
results.touch()

pid, terminal = pty.fork()
if pid == 0:
    os.execvpe(shell, [shell, "-i"], {**os.environ, "TERM": "dumb", "fish_features": "no-query-term"})

screen = b""
try:
    for count, line in enumerate(lines, 1):
        os.write(terminal, f"{line}\t\x14".encode())
        deadline = time.monotonic() + 60
        while results.read_text().count("\n") < count:
            if time.monotonic() > deadline:
                sys.exit(f"{shell} did not finish {line!r}: {screen!r}")
            if select.select([terminal], [], [], 0.02)[0]:
                screen += os.read(terminal, 65536)
finally:
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
print(results.read_text(), end="")
