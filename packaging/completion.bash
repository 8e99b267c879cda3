# bash completion for tracectl and tracerd. Verbs and flags come from their help.
# shellcheck shell=bash

_tracer_flags() { "$@" --help 2>/dev/null | grep -oE '^  -[^ ]+' | grep -oE -- '--[a-z-]+'; }

_tracectl() {
  local program=${1/#\~/$HOME} word=$2 previous=$3 verb=${COMP_WORDS[1]} choices='' index
  for ((index = 2; index < COMP_CWORD; ++index)); do
    [[ ${COMP_WORDS[index]} == -- ]] || continue
    ((index + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$word")
    return 0
  done
  if ((COMP_CWORD == 1)); then
    choices="--help --version $("$program" --help 2>/dev/null | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p')"
  elif [[ $word == -* ]]; then
    choices=$(_tracer_flags "$program" "$verb")
  elif [[ $previous == --adapters ]]; then
    choices="none $("$program" env --help 2>/dev/null | sed -n 's/.* Of \(.*\), with commas.*/\1/p' | tr -d ,)"
  elif [[ $previous == --kind ]]; then
    choices='span instant counter device'
  elif [[ $previous == --by ]]; then
    choices='process thread rank queue'
  elif [[ $previous == --user ]]; then
    choices=$(compgen -u)
  elif [[ ! $previous =~ ^(-o|--output)$ && ! $verb =~ ^(run|env|list|status|doctor)$ ]]; then
    choices=$(timeout 2 "$program" list --names 2>/dev/null)
    if [[ ! $verb =~ ^(start|stop|delete|snapshot|tail|top)$ ]]; then
      compopt -o filenames -o plusdirs 2>/dev/null
      mapfile -t COMPREPLY < <(compgen -f -X '!*.trace' -- "$word")
    fi
  fi
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$choices" -- "$word")
}

_tracerd() {
  [[ $3 != --clock ]] || mapfile -t COMPREPLY < <(compgen -W 'auto counter monotonic' -- "$2")
  [[ $2 != -* ]] || mapfile -t COMPREPLY < <(compgen -W "$(_tracer_flags "${1/#\~/$HOME}")" -- "$2")
}

complete -o default -F _tracectl tracectl
complete -o default -F _tracerd tracerd
