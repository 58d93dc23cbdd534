# shellcheck shell=bash
# Bash completion for Quadrant's programs. Every word on offer comes from their --help.

_quadrant_help() {
  LANGUAGE=en LC_ALL=C.UTF-8 COLUMNS=200 "$@" --help 2>/dev/null
}

# Prints the words that may come next, or nothing where a file name does.
# _quadrant_words HELP CURRENT PREVIOUS
_quadrant_words() {
  local row=

  [[ $3 == -* ]] && row=$(grep -E -m 1 -e "^  (-[^,]*, )?$3(,|=| [^ ])" <<<"$1")
  if [[ -n $row ]]; then
    # The choices of --kind=a|b or of --policy {a,b}.
    sed -nE 's/^[^=]*=([^ ]*\|[^ ]*).*/\1/p; s/^ *[^ ]+ \{([^}]*)\}.*/\1/p' <<<"$row" | tr '|,' '  '
  elif [[ $2 == -* ]]; then
    sed -nE 's/^  (-[^,]*, )?(--[a-z0-9-]+).*/\2/p' <<<"$1"
  else
    sed -nE '/^Commands:/,/^$/s/^  ([a-z-]+).*/\1/p; 2s/.* ([a-z]+(\|[a-z]+)+)$/\1/p' <<<"$1" |
      tr '|' ' '
  fi
}

_quadrant() {
  local command=("${1/#\~\//$HOME/}") current=$2 previous=$3 word

  # Bash makes three words of --option=value.
  if [[ ${COMP_WORDS[COMP_CWORD]} == = ]]; then
    current=
  elif [[ $previous == = ]]; then
    previous=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  [[ $1 == *quadrant-cli ]] && ((COMP_CWORD > 1)) && command+=("${COMP_WORDS[1]}")

  COMPREPLY=()
  while read -r word; do
    [[ -n $word && $word == "$current"* ]] && COMPREPLY+=("$word")
  done < <(_quadrant_words "$(_quadrant_help "${command[@]}")" "$current" "$previous" | tr ' ' '\n')
  return 0
}

complete -o default -F _quadrant quadrant quadrant-cli quadrant-spark
