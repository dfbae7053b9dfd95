# shellcheck shell=bash
_stridelab() {
  mapfile -t COMPREPLY < <(stridelab --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _stridelab stridelab
