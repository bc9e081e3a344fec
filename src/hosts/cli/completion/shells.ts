/**
 * A shell's script only passes the line to `pillarclass completion SHELL --line`, so it never goes out of date.
 * The answer's first line is `files`, `folders` or `words`, and each later line is a word in that shell's form.
 */

import type { Candidate } from "./candidates.js";
import { splitLine, type Words } from "./words.js";

interface Shell {
  readonly script: string;
  /** `replaced` is the end of the line that bash will replace. */
  format(candidate: Candidate, words: Words, replaced: string): string;
}

const bash: Shell = {
  script: `_pillarclass() {
  local answer
  mapfile -t answer < <(command pillarclass completion bash --line="\${COMP_LINE:0:COMP_POINT}" --replaced="$2" 2>/dev/null)
  COMPREPLY=("\${answer[@]:1}")
  case \${answer[0]-} in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
  esac
  if [[ \${COMPREPLY[0]-} == *[:=] ]]; then compopt -o nospace; fi
}
complete -F _pillarclass pillarclass
`,
  // Bash starts a new word at a colon or an equals sign, and inserts what it is given with no quoting.
  format({ word }, { typed, openQuote = "" }, replaced) {
    const rest = word.slice(typed.length - splitLine(openQuote + replaced).typed.length);
    if (openQuote === "'") return rest.replaceAll("'", "'\\''");
    return rest.replace(openQuote === '"' ? /["$\\`]/g : /[^\w%+,./:=@\u0080-\uffff-]/g, "\\$&");
  },
};

const zsh: Shell = {
  script: `#compdef pillarclass
_pillarclass() {
  local -a answer whole unfinished
  local entry line="\${(j: :)words[1,CURRENT-1]} $QIPREFIX$PREFIX"
  answer=("\${(@f)$(command pillarclass completion zsh --line="$line" 2>/dev/null)}")
  case $answer[1] in
    files) compset -P '--*='; _files ;;
    folders) compset -P '--*='; _files -/ ;;
    *)
      for entry in "\${(@)answer[2,-1]}"; do
        if [[ $entry == *[:=] ]]; then unfinished+=("$entry"); else whole+=("$entry"); fi
      done
      _describe pillarclass whole -- unfinished -S ''
      ;;
  esac
}
# This file works when it is sourced, and as _pillarclass in a folder of $fpath.
if [[ $funcstack[1] == _pillarclass ]]; then _pillarclass "$@"; else compdef _pillarclass pillarclass; fi
`,
  format: ({ word, description }) => word.replace(/[:\\]/g, "\\$&") + (description ? `:${description}` : ""),
};

const fish: Shell = {
  script: `function __pillarclass_complete
    set -l line (commandline --current-process --cut-at-cursor | string collect)
    set -l answer (command pillarclass completion fish --line="$line" 2>/dev/null)
    switch "$answer[1]"
        case files
            __fish_complete_path (commandline --current-token)
        case folders
            __fish_complete_directories (commandline --current-token)
        case words
            string join -- \\n $answer[2..]
    end
end
complete --command pillarclass --no-files --arguments '(__pillarclass_complete)'
`,
  format: ({ word, description }) => word + (description ? `\t${description}` : ""),
};

export const SHELLS = { bash, zsh, fish } as const;
