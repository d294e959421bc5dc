# Sourced by the other scripts, with `root` set to the checkout. Gets what Unicorn's build needs
# and the system lacks, without root, into a virtual environment under target/.

for program in cargo cc python3; do
    command -v "$program" >/dev/null || {
        echo "Shakedown needs Rust, a C compiler and Python 3, and there is no \`$program\`" >&2
        exit 2
    }
done

target=${CARGO_TARGET_DIR:-$root/target}
venv=$target/venv
python=$venv/bin/python

pip_install() {
    [ -x "$venv/bin/pip" ] || python3 -m venv "$venv"
    "$python" -m pip install --quiet --disable-pip-version-check "$@" >&2
}

# The Python package's test and lint tools. Dependency groups came with pip 25.1.
install_python_tools() {
    pip_install 'pip>=25.1'
    pip_install --group "$root/pyproject.toml:dev"
}

# Builds the Python package into the virtual environment. Arguments go to maturin.
install_python_package() {
    install_python_tools
    (cd "$root" && VIRTUAL_ENV=$venv "$venv/bin/maturin" develop --locked "$@" >&2)
}

# Runs a command in the tutorial's crate, which stands for a user's own. The workspace's versions
# and target folder spare it most of a second build.
in_tutorial() {
    cp "$root/Cargo.lock" "$root/examples/rust"
    (cd "$root/examples/rust" && CARGO_TARGET_DIR=$target "$@")
}

# The packages are looked for only by the interpreter that has them.
finder=python3
missing=$(python3 "$root/ci/toolchain.py" --packages)
if [ -n "$missing" ]; then
    finder=$python
    # shellcheck disable=SC2086
    "$python" "$root/ci/toolchain.py" >/dev/null 2>&1 || pip_install $missing
fi
exports=$("$finder" "$root/ci/toolchain.py")
eval "$exports"
