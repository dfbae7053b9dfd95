# shellcheck shell=bash
# Builds with the tools of a conda environment, which is never activated. Sourced after environment.sh.

# A compiler can take most of a gigabyte, and WSL2 often has many cores and little memory.
parallel_jobs() {
  local cores gigabytes
  cores=$(nproc)
  gigabytes=$(($(sed -n 's/^MemAvailable: *\([0-9]*\).*/\1/p' /proc/meminfo) / 1000000 + 1))
  echo $((cores < gigabytes ? cores : gigabytes))
}

# Passes on what ninja prints, with the progress on one line, and says nothing if it had nothing to do.
show_progress() {
  local line started='' clear=''
  [[ -t 2 ]] && clear=$'\r\e[K'
  while IFS= read -r line; do
    case $line in
      'ninja: Entering directory'* | 'ninja: no work to do.' | *'Re-checking globbed directories...') continue ;;
    esac
    [[ -n $started ]] || say "Building. The first build takes some minutes."
    started=yes
    if [[ -n $clear && $line =~ ^\[([0-9]+)/([0-9]+)\] ]]; then
      printf '%s%s of %s' "$clear" "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}"
    else
      printf '%s%s\n' "$clear" "$line"
    fi
  done
  [[ -z $started ]] || printf '%s' "$clear"
}

# configure ROOT TOOLS PRESET FOLDER: starts afresh if the checkout has moved, or was configured in another way.
configure() {
  local wanted="$1 $2 $3" stamp=$4/.configured
  [[ -e $4/build.ninja && -e $stamp && $(<"$stamp") == "$wanted" ]] && return
  say "Preparing the build in $4."
  rm -f "$stamp"
  if ! cmake -S "$1" -B "$4" --preset "$3" --fresh -DCMAKE_PREFIX_PATH="$2" -DCMAKE_BUILD_RPATH="$2/lib" \
    -DCUDAToolkit_ROOT="$2" >"$4/configure.log" 2>&1; then
    cat "$4/configure.log"
    fail "CMake could not prepare the build; its reason is above."
  fi
  printf '%s\n' "$wanted" >"$stamp"
}

# build ROOT TOOLS TARGET [PRESET]: a preset that is named gets a folder of its own.
build() (
  exec </dev/null >&2
  # Another toolchain that the user has activated must not leak into this one.
  unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_LIBRARY_PATH
  unset CMAKE_PREFIX_PATH PKG_CONFIG_PATH CUDA_PATH NINJA_STATUS
  export PATH=$2/bin:$PATH CONDA_PREFIX=$2
  export CC=$2/bin/x86_64-conda-linux-gnu-gcc CXX=$2/bin/x86_64-conda-linux-gnu-g++

  local folder=$1/build${4:+-$4} usual=default
  [[ ${CI-} == true ]] && usual=ci
  lock "$folder"
  configure "$1" "$2" "${4-$usual}" "$folder"
  ninja -C "$folder" -j "$(parallel_jobs)" "$3" 2>&1 | show_progress ||
    fail "The build failed; its reason is above."
)
