#!/usr/bin/env bash
# Tests ./lab on a copy of itself, with mock_tool.sh in place of everything that downloads, installs or builds.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT

# The PATH holds these and the mocks alone, so that no real installer can be reached.
mkdir "$scratch/basics"
for tool in bash cat chmod cp dirname env flock install mkdir mv nproc readlink realpath rm sed sha256sum \
  sleep tail touch uname; do
  ln -s "$(type -P "$tool")" "$scratch/basics/"
done

provide() { for tool in "$@"; do install "$here/mock_tool.sh" "$mock/bin/$tool"; done; }

new_machine() {
  mock=$scratch/$1
  checkout="$mock/my course/stride lab"
  settings=(DISPLAY=:0)
  mkdir -p "$mock/bin" "$checkout"
  cp -r "$here"/../../{lab,scripts,environment.yml} "$checkout"
  install "$here/mock_tool.sh" "$checkout/scripts/build-page"
  touch "$mock/calls"
  echo 0 >"$mock/user"
  provide micromamba id ldconfig xdotool setxkbmap fc-list qemu-x86_64
  cd "$mock"
}

set_command() {
  command=(env -i MOCK="$mock" HOME="$mock/home" PATH="$mock/bin:$scratch/basics" "${settings[@]}")
  command+=("$checkout/lab")
}

# lab STATUS ARGS...: runs it, requires that exit status, and keeps what it printed in $out and $err.
lab() {
  local status=0
  set_command
  "${command[@]}" "${@:2}" >"$mock/out" 2>"$mock/err" || status=$?
  out=$(<"$mock/out") err=$(<"$mock/err")
  same "$status" "$1"
}

# Starts ./lab in a process group of its own, and returns once that tool is half done.
start_and_hold() {
  touch "$mock/hold-$1"
  set_command
  setsid "${command[@]}" >/dev/null 2>&1 &
  held=$!
  wait_until test -e "$mock/busy-$1"
}

wait_until() {
  for _ in {1..3000}; do
    "$@" && return
    sleep 0.02
  done
  give_up "still waiting for: $*"
}

give_up() {
  printf '%s\n' "$1" "${err-}"
  rm -f "$mock"/hold-*
  exit 1
}

same() { [[ $1 == "$2" ]] || give_up "line ${BASH_LINENO[0]}: got '$1', wanted '$2'"; }
mentions() { [[ $1 == *"$2"* ]] || give_up "line ${BASH_LINENO[0]}: no '$2' in '$1'"; }
calls() { grep -c -- "^$1" "$mock/calls" || true; }

offer_download() {
  rm "$mock/bin/micromamba"
  cp "$here/mock_tool.sh" "$mock/download"
  local sum
  sum=$(sha256sum <"$mock/download")
  sed -i "s/^micromamba_sha256=.*/micromamba_sha256=${sum%% *}/" "$checkout/scripts/environment.sh"
  provide "$1"
}

test_first_start_says_what_it_does() {
  settings+=(CXXFLAGS=-march=other)
  lab 0 run "my file.cu" "" <<<"typed"
  same "$out" "[$mock][run][my file.cu][][typed]"
  mentions "$err" "$mock/home/.cache/stridelab/environments/"
  mentions "$err" "MB to download"
  mentions "$err" "Building"
  same "$(calls 'flags: none')" 1
  [[ $err != *"Linking packages"* ]] || give_up "The installer's own output was shown."
}

test_a_terminal_shows_one_line_of_progress() {
  touch "$mock/hold-micromamba"
  set_command
  script --quiet --flush --return --command "$(printf '%q ' "${command[@]}") lessons" "$mock/screen" >/dev/null &
  wait_until grep -qs $'\r\e\\[Klab: Downloading (0:01)' "$mock/screen"
  rm "$mock/hold-micromamba"
  wait $!
  same "$(grep -c Downloading "$mock/screen")" 1
}

test_some_packages_come_without_their_dependencies() {
  lab 0
  same "$(calls 'micromamba install .*--no-deps .* cuda-nvcc-dev_linux-64=[0-9.]* libcurand-dev=[0-9.]*$')" 1
}

test_only_what_needs_the_page_builds_it() {
  lab 0 lessons
  same "$(calls build-page)" 0
  lab 0 serve
  same "$(calls build-page) $(calls 'stridelab serve$')" "1 1"
}

test_a_bundle_is_checked_before_it_is_built() {
  lab 2 bundle out
  mentions "$err" "needs Python"
  provide python3
  touch "$mock/fail-python3"
  lab 1 bundle out
  same "$(calls ninja)" 0
  rm "$mock/fail-python3"
  lab 0 bundle out --offline
  same "$(calls ninja) $(calls build-page) $(calls 'python3 .*/environments/[0-9a-f]* out --offline$')" "1 1 1"
}

test_later_starts_are_silent_and_only_ask_ninja() {
  lab 0
  : >"$mock/calls"
  lab 0
  same "$err" ""
  same "$(cut -d' ' -f1 "$mock/calls" | xargs)" "ninja stridelab"
  touch "$mock/fail-stridelab"
  lab 1
}

test_no_display() {
  settings=()
  lab 2
  mentions "$err" "no display"
  mentions "$err" "./lab run FILE.cu"
  same "$(calls stridelab)" 0
  lab 0 lessons
}

test_conda_is_used_when_it_is_all_there_is() {
  mkdir "$mock/conda"
  mv "$mock/bin/micromamba" "$mock/conda/conda"
  settings+=(CONDA_EXE="$mock/conda/conda")
  lab 0
  same "$(calls 'conda env create')" 1
}

test_micromamba_is_fetched_once() {
  offer_download wget
  lab 0
  sed -i '/^dependencies:/a\  - another' "$checkout/environment.yml"
  lab 0
  same "$(calls wget) $(calls 'micromamba env')" "1 2"
}

test_a_bad_download_is_never_run() {
  offer_download curl
  touch "$mock/fail-curl"
  lab 2
  mentions "$err" "Could not download"
  rm "$mock/fail-curl"
  echo "# changed" >>"$mock/download"
  lab 2
  mentions "$err" "wrong checksum"
  rm "$mock/bin/curl"
  lab 2
  mentions "$err" "curl or wget"
  same "$(calls 'micromamba env')" 0
}

test_being_killed_at_each_stage() {
  offer_download curl
  for tool in curl micromamba cmake ninja; do
    start_and_hold "$tool"
    kill -KILL -- "-$held"
    wait "$held" 2>/dev/null || true
    rm "$mock/hold-$tool"
  done
  lab 0
  same "$(calls curl) $(calls 'micromamba env') $(calls cmake) $(calls ninja) $(calls stridelab)" "2 2 2 2 1"
}

test_failures_are_shown_and_tried_again() {
  for tool in micromamba cmake ninja; do
    touch "$mock/fail-$tool"
    lab 2
    mentions "$err" "$tool went wrong"
    rm "$mock/fail-$tool"
  done
  same "$(calls stridelab)" 0
  lab 0
}

test_two_at_once() {
  start_and_hold micromamba
  lab 0 &
  local second=$!
  wait_until grep -qs "Waiting for another" "$mock/err"
  rm "$mock/hold-micromamba"
  wait "$held"
  wait "$second"
  same "$(calls 'micromamba env') $(calls cmake) $(calls stridelab)" "1 1 2"
}

test_an_open_window_holds_no_lock() {
  start_and_hold stridelab
  local status=0
  flock --nonblock "$checkout/build/.lock" true || status=$?
  rm "$mock/hold-stridelab"
  wait "$held"
  same "$status" 0
}

test_changes_that_need_a_new_environment_or_build() {
  lab 0
  echo "# only a comment" >>"$checkout/environment.yml"
  lab 0
  same "$(calls 'micromamba env') $(calls cmake)" "1 1"
  sed -i '/^dependencies:/a\  - another' "$checkout/environment.yml"
  lab 0
  same "$(calls 'micromamba env') $(calls cmake)" "2 2"
  mv "$checkout" "$mock/moved"
  checkout=$mock/moved
  lab 0
  same "$(calls 'micromamba env') $(calls cmake)" "2 3"
}

test_a_cache_with_a_space_is_refused_before_downloading() {
  settings+=(XDG_CACHE_HOME="$mock/my cache")
  lab 2
  mentions "$err" "STRIDELAB_CACHE"
  same "$(calls 'micromamba env')" 0
  settings+=(STRIDELAB_CACHE=elsewhere)
  lab 0
  mentions "$err" "$mock/elsewhere/environments/"
}

test_test_installs_what_is_missing() {
  provide apt-get python3 chromium
  settings+=(CI=true)
  lab 0 test -R editor
  same "$(calls 'apt-get install.* xvfb$') $(calls 'cmake.*--preset ci')" "1 1"
  same "$(calls 'ninja.* all$') $(calls 'ctest.* -R editor$')" "1 1"
  provide Xvfb
  touch "$mock/fail-ctest"
  lab 1 test
  same "$(calls 'apt-get install')" 1
}

test_quick_tests_install_nothing() {
  provide apt-get
  settings+=(CI=true)
  lab 0 test -L quick
  same "$(calls apt-get) $(calls 'ctest.* -L quick$')" "0 1"
}

test_sanitizers_have_builds_of_their_own() {
  provide python3 chromium Xvfb
  lab 0 sanitize thread -R sim
  same "$(calls "cmake.*-B $checkout/build-thread --preset thread") $(calls 'ctest --preset thread.* -R sim$')" "1 1"
  lab 2 sanitize memory
  mentions "$err" "address|thread"
}

test_soak_builds_its_own_program() {
  install -D "$here/mock_tool.sh" "$checkout/build/bin/soak"
  lab 0 soak 60 7
  same "$(calls 'ninja.* soak$') $(calls 'soak 60 7$')" "1 1"
}

test_test_without_root() {
  provide apt-get
  echo 1000 >"$mock/user"
  lab 0 test
  mentions "$err" "Could not install xvfb"
  same "$(calls apt-get) $(calls ctest)" "0 1"
  settings+=(CI=true)
  lab 2 test
}

test_bench_is_given_the_build_folder() {
  install -D "$here/mock_tool.sh" "$checkout/bench/run"
  lab 0 bench
  same "$(calls "run $checkout/build$")" 1
}

test_install_goes_into_the_home_folder_or_where_it_is_told() {
  lab 0 install
  same "$(calls "cmake --install $checkout/build --prefix $mock/home/.local$")" 1
  lab 0 install "class room"
  mentions "$err" "$mock/class room/bin/stridelab"
  lab 2 install --help
  touch "$mock/fail-cmake"
  lab 2 install
  mentions "$err" "Could not install"
}

passed=0 failed=0
for name in $(compgen -A function test_); do
  # In the background, since bash ignores 'set -e' inside a condition.
  (
    new_machine "$name"
    "$name"
  ) </dev/null &
  if wait $!; then
    passed=$((passed + 1))
  else
    echo "FAILED: $name"
    failed=$((failed + 1))
  fi
done
echo "$passed passed, $failed failed"
[[ $failed == 0 ]]
