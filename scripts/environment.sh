# shellcheck shell=bash
# Downloads tools into the user's cache folder. Sourced by ./lab, the other scripts and a bundle's launcher.
# Nothing here reads standard input or writes to standard output: those belong to the student's program.

shopt -s inherit_errexit

micromamba_release=2.9.0-0
micromamba_sha256=366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3

speaker=lab

say() { printf '%s: %s\n' "$speaker" "$*" >&2; }

fail() {
  say "$@"
  exit 2
}

has() { type -P "$1" >/dev/null; }

# The same folder that the stridelab executable chooses.
cache_folder() {
  [[ -n ${STRIDELAB_CACHE-}${XDG_CACHE_HOME-}${HOME-} ]] ||
    fail "There is no folder for the tools: set HOME or STRIDELAB_CACHE."
  realpath -m "${STRIDELAB_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/stridelab}"
}

# lock FOLDER: holds it until the calling subshell ends. The kernel lets go however that happens.
lock() {
  { mkdir -p "$1" && exec 9>>"$1/.lock"; } || fail "Cannot write in $1."
  flock --nonblock 9 && return
  say "Waiting for another copy of the lab, which is working in $1."
  flock 9
}

# keep_showing OWNER REPORT: redraws what REPORT prints on one line, for as long as the process OWNER lives.
keep_showing() {
  SECONDS=0
  while kill -0 "$1" 2>/dev/null; do
    printf '\r\e[K%s: %s (%d:%02d)' "$speaker" "$("$2")" $((SECONDS / 60)) $((SECONDS % 60))
    sleep 0.5
  done
}

# with_progress REPORT LOG COMMAND...: runs COMMAND and adds its output to LOG, of which the end is shown if
# it fails. Meanwhile a terminal shows one line of progress, which is what the function REPORT prints.
with_progress() {
  local owner=$BASHPID shower='' status=0
  if [[ -t 2 ]]; then
    keep_showing "$owner" "$1" >&2 9>&- &
    shower=$!
  fi
  ("${@:3}") >>"$2" 2>&1 </dev/null || status=$?
  if [[ -n $shower ]]; then
    kill "$shower"
    wait "$shower" || true
    printf '\r\e[K' >&2
  fi
  [[ $status == 0 ]] || tail -n 20 "$2" >&2
  return "$status"
}

# download URL FILE SHA256: FILE appears only once it is whole, and has that checksum.
download() {
  local draft=$2.part
  if has curl; then
    curl --fail --location --retry 2 --connect-timeout 20 --speed-time 60 --silent --show-error \
      --output "$draft" "$1"
  elif has wget; then
    wget --no-verbose --tries=3 --timeout=60 --output-document "$draft" "$1"
  else
    fail "Downloading needs curl or wget. Install one of them."
  fi || fail "Could not download $1. Check the network, and run this again."
  if [[ $(sha256sum <"$draft") != "$3 "* ]]; then
    rm -f "$draft"
    fail "The download from $1 has the wrong checksum, so it was thrown away."
  fi
  mv "$draft" "$2"
}

# fetch_micromamba FILE
fetch_micromamba() {
  local url=https://github.com/mamba-org/micromamba-releases/releases/download
  say "Downloading micromamba $micromamba_release (18 MB), which installs the rest."
  download "$url/$micromamba_release/micromamba-linux-64" "$1.checked" "$micromamba_sha256"
  chmod +x "$1.checked"
  mv "$1.checked" "$1"
}

# run_installer INSTALLER FILE PREFIX. The packages that FILE lists under `without-dependencies` are installed
# by themselves afterwards, since conda's own format has no way to say that.
run_installer() {
  local alone
  mapfile -t alone < <(sed -n '/^without-dependencies:/,/^[a-z]/s/^ *- \([^ #]*\).*/\1/p' "$2")
  export CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true
  "$1" env create --prefix "$3" --file "$2" 9>&- || return
  [[ ${#alone[@]} == 0 ]] ||
    "$1" install --prefix "$3" --no-deps --override-channels --channel conda-forge "${alone[@]}" 9>&-
}

# Describes the making of the environment in $prefix. A package's record appears once it is installed.
installer_progress() {
  local records=("$prefix"/conda-meta/*.json)
  if [[ -e ${records[0]} ]]; then echo "Installed ${#records[@]} packages"; else echo "Downloading"; fi
}

# create_environment FILE PREFIX
create_environment() {
  local prefix=$2 installer='' candidate
  # Where one of these is a shell function, a variable names its executable.
  for candidate in micromamba "${MAMBA_EXE-}" mamba conda "${CONDA_EXE-}"; do
    installer=$(type -P "$candidate") && break
  done
  if [[ -z $installer ]]; then
    installer=${prefix%/*}/micromamba-$micromamba_release
    [[ -x $installer ]] || fetch_micromamba "$installer"
    export MAMBA_ROOT_PREFIX=${prefix%/*}/downloads
  fi
  # What an interrupted attempt left is of no use, but the installer keeps its downloads elsewhere.
  rm -rf "$prefix" "$prefix.log"
  with_progress installer_progress "$prefix.log" run_installer "$installer" "$1" "$prefix" ||
    fail "${installer##*/} could not finish; all that it said is in $prefix.log." \
      "Check the network and the free disk space, and run this again."
}

# environment_from FILE WHAT: prints the folder of the environment that FILE describes, and makes it first if
# need be. The folder is named after the packages, so a changed list never meets a stale environment.
environment_from() (
  [[ $(uname -sm) == "Linux x86_64" ]] ||
    fail "This sets up Linux on x86-64 only, WSL2 included, and this machine is $(uname -sm)."
  local cache packages prefix
  cache=$(cache_folder)
  packages=$(sed -e 's/[[:space:]]*\(#.*\)\?$//' -e '/^$/d' "$1" | sha256sum)
  prefix=$cache/environments/${packages:0:12}

  if [[ ! -e $prefix/.complete ]]; then
    [[ $cache != *[[:space:]]* ]] ||
      fail "conda's tools do not work in '$cache', whose path has a space." \
        "Set STRIDELAB_CACHE to a folder whose path has none."
    lock "$cache/environments"
  fi
  if [[ ! -e $prefix/.complete ]]; then
    trap 'say "Interrupted. Run this again to go on."; exit 130' INT
    say "Installing $2 in $prefix."
    say "$(sed -n 's/^# Size: //p' "$1") This happens once, and is safe to interrupt."
    create_environment "$1" "$prefix" </dev/null >&2
    touch "$prefix/.complete"
    say "Installed. There is nothing to activate."
  fi
  printf '%s\n' "$prefix"
)
