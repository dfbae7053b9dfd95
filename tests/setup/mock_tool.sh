#!/usr/bin/env bash
# Stands in for every tool that ./lab calls, and acts as the one that it is named after. Each call is logged.
# A file $MOCK/fail-NAME makes that tool fail, and $MOCK/hold-NAME keeps it busy until the file is removed.
set -eu

name=${0##*/}
name=${name%%-[0-9]*}
echo "$name $*" >>"$MOCK/calls"

# option NAME ARGS...: the argument that follows NAME.
option() {
  local wanted=$1
  while [[ $2 != "$wanted" ]]; do shift; done
  echo "$3"
}

# Called once a tool has done half of its work.
pause_or_fail() {
  while [[ -e $MOCK/hold-$name ]]; do
    touch "$MOCK/busy-$name"
    sleep 0.02
  done
  [[ ! -e $MOCK/fail-$name ]] || { echo "$name went wrong" && exit 1; }
}

case $name in
  micromamba | mamba | conda)
    [[ $1 != install ]] || exit 0
    prefix=$(option --prefix "$@")
    [[ ! -e $prefix ]] || { echo "The prefix exists already." && exit 1; }
    mkdir -p "$prefix/bin"
    cat # as a prompt would
    echo "Linking packages"
    pause_or_fail
    for tool in cmake ninja ctest; do cp "$0" "$prefix/bin/$tool"; done
    ;;
  cmake)
    echo "flags: ${CXXFLAGS-none}" >>"$MOCK/calls"
    [[ $1 == --install ]] || touch "$(option -B "$@")/build.ninja"
    pause_or_fail
    ;;
  ninja)
    program=$(option -C "$@")/bin/stridelab
    echo "[0/2] Re-checking globbed directories..."
    pause_or_fail
    [[ ! -e $program ]] || { echo "ninja: no work to do." && exit; }
    echo "[1/1] Linking bin/stridelab"
    install -D "$0" "$program"
    ;;
  curl | wget)
    file=$(option "$([[ $name == curl ]] && echo --output || echo --output-document)" "$@")
    echo half >"$file"
    pause_or_fail
    cp "$MOCK/download" "$file"
    ;;
  stridelab)
    printf '[%s]' "$PWD" "$@" "$(cat)"
    pause_or_fail
    ;;
  id) cat "$MOCK/user" ;;
  fc-list) echo a-font.ttf ;;
  ldconfig) echo libGLX_mesa.so.0 ;;
  *) pause_or_fail ;;
esac
