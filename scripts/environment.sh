# shellcheck shell=bash
# Makes conda environments in the user's cache folder. Sourced by ./lab and scripts/lint.
# Nothing here reads standard input or writes to standard output: those belong to the student's program.

shopt -s inherit_errexit

micromamba_release=2.9.0-0
micromamba_sha256=366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3

say() { printf 'lab: %s\n' "$*" >&2; }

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
  say "Waiting for another ./lab, which is working in $1."
  flock 9
}

# fetch_micromamba FILE
fetch_micromamba() {
  local url=https://github.com/mamba-org/micromamba-releases/releases/download
  url+=/$micromamba_release/micromamba-linux-64
  local draft=$1.part
  say "Downloading micromamba $micromamba_release (18 MB), which installs the rest."
  if has curl; then
    curl --fail --location --retry 3 --progress-bar --output "$draft" "$url"
  elif has wget; then
    wget --quiet --tries=3 --output-document "$draft" "$url"
  else
    fail "Downloading needs curl or wget. Install one of them, or micromamba, mamba or conda."
  fi || fail "Could not download $url. Check the network, and run this again."
  if [[ $(sha256sum <"$draft") != "$micromamba_sha256 "* ]]; then
    rm -f "$draft"
    fail "The download from $url has the wrong checksum, so it was thrown away."
  fi
  chmod +x "$draft"
  mv "$draft" "$1"
}

# create_environment FILE PREFIX
create_environment() {
  local installer='' candidate
  # Where one of these is a shell function, a variable names its executable.
  for candidate in micromamba "${MAMBA_EXE-}" mamba conda "${CONDA_EXE-}"; do
    installer=$(type -P "$candidate") && break
  done
  if [[ -z $installer ]]; then
    installer=${2%/*}/micromamba-$micromamba_release
    [[ -x $installer ]] || fetch_micromamba "$installer"
    export MAMBA_ROOT_PREFIX=${2%/*}/downloads
  fi
  # What an interrupted attempt left is of no use, but the installer keeps its downloads elsewhere.
  rm -rf "$2"
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$installer" env create --prefix "$2" --file "$1" 9>&- ||
    fail "${installer##*/} could not finish. Check the network and the free disk space, and run this again."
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
