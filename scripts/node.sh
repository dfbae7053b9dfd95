# shellcheck shell=bash
# Sets up Node and the packages of package.json, which the web page needs. Sourced after environment.sh.

# install_packages ROOT: installs exactly what the lock file lists, unless that is already there.
install_packages() (
  local stamp=$1/node_modules/.installed-lock.json
  cmp --silent "$1/package-lock.json" "$stamp" && return
  lock "$(cache_folder)/environments"
  cmp --silent "$1/package-lock.json" "$stamp" && return
  say "Installing the web page's packages in $1/node_modules."
  npm ci --prefix "$1" --no-audit --no-fund --no-update-notifier --loglevel=error </dev/null >&2 9>&- ||
    fail "npm could not finish. Check the network and the free disk space, and run this again."
  cp "$1/package-lock.json" "$stamp"
)

# use_node ROOT: puts Node and the packages' programs on PATH.
use_node() {
  local node
  node=$(environment_from "$1/environment-page.yml" "Node, which builds the web page,")
  export PATH=$1/node_modules/.bin:$node/bin:$PATH
  install_packages "$1"
  # Tests and benchmarks start Node by this link, since they may have another cache folder.
  ln -sfn "$node/bin/node" "$1/node_modules/.bin/node"
}
