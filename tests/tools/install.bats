#!/usr/bin/env bats
# The three ways to install, each used with its sources gone, and what the library exports.
load common

# A make that runs the tests must not pass its settings on.
plain() {
    env -u MAKEFLAGS -u MAKELEVEL -u CC -u CFLAGS -u BUILD -u SANITIZE -u STRICT "$@"
}

# Compiling is the only slow part, so it is done once, in the tarball. The clone has the same files,
# and takes its objects from there.
setup_file() {
    [[ ! $(nm -D "$BUILD/lib/libtracefmt.so") =~ __(a|ub|t)san_ ]] || return 0
    export ORIGIN=$BATS_FILE_TMPDIR/tracefmt.git
    git init -q --bare -b main "$ORIGIN"
    git --git-dir="$ORIGIN" --work-tree="$ROOT" add -A
    git --git-dir="$ORIGIN" --work-tree="$ROOT" -c user.name=test -c user.email= commit -qm test
    cd "$BATS_FILE_TMPDIR" || return
    git clone -q "file://$ORIGIN" release
    tar -xf "release/$(plain make -s -C release dist)"
    mv tracefmt-[0-9]* unpacked
    diff -r -x .git -x build release unpacked
    plain make -s -j"$(nproc)" -C unpacked CFLAGS=-O0 MPICC=
}

setup() {
    [[ ${ORIGIN:-} ]] || skip "a build with sanitizers is not shipped"
    cd "$BATS_TEST_TMPDIR" || return
}

# check_installed PREFIX LIBDIR: as a user would, with nothing set but the search paths.
check_installed() (
    PATH=$1/bin:/usr/bin:/bin
    export PKG_CONFIG_PATH=$2/pkgconfig
    unset MANPATH
    assert_equal "$(command -v trmerge)" "$1/bin/trmerge"
    trmerge "$SAMPLES"/ring/tautrace.*.trc | tr2slog2 -o out.slog2
    "$BUILD/bin/tr2slog2" "$SAMPLES/ring" | cmp - out.slog2
    run -0 trreport --messageprofile "$SAMPLES/a.stf"
    assert_line --regexp '^ +3 +2 +20 +160.0 KiB'
    for source in "$ROOT"/man/*.scd; do
        page=$(basename "$source" .scd)
        [[ $page == trreport-mpi.1 ]] ||
            [[ $(man -w "${page##*.}" "${page%.*}") == "$1"/* ]] || fail "man does not find $page"
    done
    run -0 man trreport
    assert_output --partial "profile and analyse a trace"

    # Without -r, so that a backslash protects a blank, as it does for make.
    # shellcheck disable=SC2162
    read -a flags <<< "$(pkg-config --cflags --libs tracefmt)"
    cc "$ROOT/examples/bytes_sent.c" "${flags[@]}" -o shared
    run -0 ldd shared
    assert_output --partial "=> $2/libtracefmt.so.0"
    run -0 ./shared "$SAMPLES/ring"
    assert_output 50000
    # shellcheck disable=SC2162
    read -a flags <<< "$(pkg-config --static --cflags --libs tracefmt)"
    cc "$ROOT/examples/bytes_sent.c" "${flags[@]/#-ltracefmt/-l:libtracefmt.a}" -o static
    run -0 readelf -d static
    refute_output --partial libtracefmt
    run -0 ./static "$SAMPLES/ring"
    assert_output 50000
)

@test "the tarball installs without MPI, and uninstall leaves no file" {
    cp -a "$BATS_FILE_TMPDIR/unpacked" source
    plain make -s -C source MPICC= install PREFIX="$PWD/my tools"
    mv source away
    check_installed "$PWD/my tools" "$PWD/my tools/lib"
    [[ ! -e "my tools/bin/trreport-mpi" ]]
    plain make -s -C away uninstall PREFIX="$PWD/my tools"
    run -0 find "my tools" ! -type d
    assert_output ""
    run -2 plain make -s -C away MPICC= install PREFIX=relative
    assert_output --partial "PREFIX must be an absolute path"
}

@test "a clone installs into a home directory" {
    export HOME=$PWD/home
    git clone -q "file://$ORIGIN" "$HOME/tracefmt"
    mkdir "$HOME/tracefmt/build"
    cp -r "$BATS_FILE_TMPDIR/unpacked/build/obj" "$HOME/tracefmt/build"
    plain make -s -j"$(nproc)" -C "$HOME/tracefmt" install 'PREFIX=~/.local'
    rm -rf "$HOME/tracefmt"
    check_installed "$HOME/.local" "$HOME/.local/lib"
    if command -v mpicc; then
        "$HOME/.local/bin/trreport-mpi" --version
    fi
}

@test "the Debian packages hold all, and only that of trreport-mpi needs MPI" {
    need_program dpkg-shlibdeps
    cp -a "$BATS_FILE_TMPDIR/unpacked" source
    plain source/scripts/make-deb
    mv source/build/*.deb .
    rm -r source
    run -0 dpkg-deb --field tracefmt_*.deb Depends
    for library in libc6 libopen-trace-format2 libgsl libxxhash libyajl libxml2 zlib1g; do
        assert_output --partial "$library"
    done
    refute_output --partial mpi
    dpkg-deb --extract tracefmt_*.deb root
    libdir=$(dirname "$PWD"/root/usr/lib/*/libtracefmt.a)
    PKG_CONFIG_SYSROOT_DIR=$PWD/root LD_LIBRARY_PATH=$libdir check_installed "$PWD/root/usr" "$libdir"
    if command -v mpicc; then
        run -0 dpkg-deb --field tracefmt-mpi_*.deb Depends
        assert_output --regexp '^tracefmt \(= .*mpi'
        dpkg-deb --extract tracefmt-mpi_*.deb root
        root/usr/bin/trreport-mpi --version
    fi
}

@test "the shared library exports the header's functions, and the static one only trf_ names" {
    same_text <(nm -D --defined-only -j "$BUILD/lib/libtracefmt.so" | sort) \
        <(tr '\n' ' ' < "$ROOT/include/tracefmt.h" | grep -oP 'TRF_API [\w *]*\b\Ktrf_\w+(?=\()' | sort)
    run -0 nm --extern-only --defined-only -j "$BUILD/lib/libtracefmt.a"
    assert_line trf_open
    run -1 grep -vE '^trf_|\.o:$|^$' <<< "$output"
}

@test "a tool loads only the libraries that it uses" {
    for program in "$BUILD"/bin/* "$BUILD/lib/libtracefmt.so"; do
        run -0 readelf -d "$program"
        [[ $program == *-mpi ]] || refute_output --partial libmpi
        [[ $program != */bin/* ]] || ldd --unused "$program"
    done
    run -0 readelf -d "$BUILD/bin/tr2slog2"
    refute_output --regexp 'libgsl|libxml2'
}
