# shellcheck shell=bash
# Completion for updraft. Commands and options come from its own --help. Anything else is a file's name.

_updraft() {
  local word=${COMP_WORDS[COMP_CWORD]} choices=
  if ((COMP_CWORD == 1)); then
    choices="--help --version $("$1" --help | sed -n '/^Subcommands:/,$ s/^  \([a-z]\+\) .*/\1/p')"
  elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == --backend ]]; then
    choices='auto cpu cuda'
  elif [[ $word == -* ]]; then
    choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -E '^ +-' | grep -oE -- '--[a-z-]+' | sort -u)
    [[ ${COMP_WORDS[1]} != userprio || $word != -[a-z]* ]] || choices=${choices//--/-} # As condor_userprio has them.
  fi
  read -r -d '' -a COMPREPLY <<<"$(compgen -W "$choices" -- "$word")" || true
}

complete -o default -F _updraft updraft
