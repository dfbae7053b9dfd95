# shellcheck shell=bash
# Fetches NVIDIA's compiler into the user's cache, for a bundle that lacks it. Sourced after environment.sh.
# A list of packages has a line for each: its SHA-256, its size in bytes and its address.

# require_plain_path PATH REMEDY: nvcc hands its own paths to a shell, and joins them with colons.
require_plain_path() {
  [[ $1 != *[\"\$\`\\:]* ]] ||
    fail "The compilers cannot work in '$1', since its path has one of these characters: \" \$ \` \\ :" "$2"
}

# Describes the download of $total bytes into the folder $downloads.
download_progress() {
  local bytes
  read -r bytes _ < <(du --summarize --bytes "$downloads" 2>/dev/null)
  echo "$((${bytes:-0} / 1000000)) of $((total / 1000000)) MB"
}

# install_packages LIST BSDTAR DOWNLOADS FOLDER: a package that an earlier attempt downloaded is used again.
# A conda package is a zip file, in which a compressed tar file holds the files to install.
install_packages() {
  local checksum url
  while read -r checksum _ url; do
    [[ -e $3/$checksum && $(sha256sum <"$3/$checksum") == "$checksum "* ]] ||
      download "$url" "$3/$checksum" "$checksum" 9>&-
    LC_ALL=C "$2" -xOf "$3/$checksum" 'pkg-*' | LC_ALL=C "$2" -xf - --no-same-owner -C "$4" ||
      fail "Could not unpack ${url##*/}. Check the free disk space, and run this again."
  done <"$1"
}

# install_nvcc LIST BSDTAR FOLDER: the folder appears only once it is whole.
install_nvcc() {
  local downloads=$3.downloads draft=$3.part total=0 size
  while read -r _ size _; do total=$((total + size)); done <"$1"
  trap 'say "Interrupted. Run this again to go on."; exit 130' INT
  say "Fetching NVIDIA's CUDA compiler ($((total / 1000000)) MB), under NVIDIA's licence, into $3." \
    "This happens once, and is safe to interrupt."
  rm -rf "$3" "$draft" "$3.log"
  mkdir -p "$draft" "$downloads"
  with_progress download_progress "$3.log" install_packages "$1" "$2" "$downloads" "$draft" ||
    fail "Nothing can be compiled until that has been fetched. With no network, ask for a bundle that was" \
      "made with --offline, or set STRIDELAB_NVCC to an nvcc that you have."
  mv "$draft" "$3"
  rm -rf "$downloads" "$3.log"
  say "The compiler is ready."
}

# fetched_nvcc LIST BSDTAR: prints the compiler's path, and fetches it first if need be. The folder is named
# after the checksums alone, so bundles with the same packages share it.
fetched_nvcc() (
  local name folder
  name=$(cut -d' ' -f1 "$1" | sha256sum)
  folder=$(cache_folder)/nvcc/${name:0:12}
  if [[ ! -e $folder/bin/nvcc ]]; then
    require_plain_path "$folder" "Set STRIDELAB_CACHE to another folder."
    lock "${folder%/*}"
    [[ -e $folder/bin/nvcc ]] || install_nvcc "$1" "$2" "$folder" </dev/null >&2
  fi
  printf '%s\n' "$folder/bin/nvcc"
)
