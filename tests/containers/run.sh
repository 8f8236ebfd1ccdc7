#!/usr/bin/env bash
# Builds the image and runs every test that needs Docker. It needs no registry: on Debian it assembles stand-ins for
# the official Rust, PostgreSQL and HAProxy images from what is installed here. Arguments go to the tests.
set -euo pipefail
cd "$(dirname "$0")/../.."

export ARBORACLE_IMAGE=arboracle:test POSTGRES_IMAGE=arboracle-postgres:test HAPROXY_IMAGE=arboracle-haproxy:test
rust_image=arboracle-rust:test
export ARBORACLE_TEST_LABEL=$$
work=$(mktemp -d)

clean_up() {
    docker ps -aq --filter "label=arboracle.test=$ARBORACLE_TEST_LABEL" | xargs -r docker rm -fv >/dev/null
    # Each run makes these anew, and they take over a gigabyte. The build stage has the label from the stand-in.
    docker images -q --filter "label=arboracle.test=$ARBORACLE_TEST_LABEL" | xargs -r docker rmi -f >/dev/null || true
    rm -rf "$work"
}
trap clean_up EXIT

# Lists programs and the libraries that they load.
with_libraries() {
    { printf '%s\n' "$@"; ldd "$@" | grep -o '\s/[^ ]*' | tr -d ' \t'; } | sort -u
}

# Copies them into the folder $1.
copy_programs() {
    mkdir -p "$1"
    with_libraries "${@:2}" | xargs cp -L --parents -t "$1"
}

# This machine's compilers, with the libraries as it has fetched and built them. So the Dockerfile's build stage
# needs no network, and compiles and links only the command itself.
build_rust() {
    local sysroot home=${CARGO_HOME:-$HOME/.cargo} built=$work/rust/source/target
    sysroot=$(rustc --print sysroot)
    sh deploy/assemble.sh "$work/outside"
    mkdir -p "$built/release" "$work/rust/tmp"
    ln -s "$(realpath "${CARGO_TARGET_DIR:-target}")"/release/{.fingerprint,build,deps} "$built/release"
    {
        with_libraries /bin/sh /usr/bin/{cc,ld,mkdir,strip} "$sysroot"/bin/{cargo,rustc} | grep -vF /../
        dpkg -L libc6-dev | grep -E '\.(a|o)$'
        printf '%s\n' "$(dirname "$(cc -print-libgcc-file-name)")"/{collect2,*lto[-_]*,crt*.o,libgcc*.a}
        printf '%s\n' "$sysroot/lib" "$home/registry"
    } >"$work/rust.list"
    tar -ch --absolute-names --transform 's,^/,,' --files-from "$work/rust.list" \
        -C "$work/rust" --exclude 'deps/arboracle-*' source tmp |
        docker import -c "LABEL arboracle.test=$ARBORACLE_TEST_LABEL" \
            -c "ENV PATH=$sysroot/bin:/usr/bin:/bin CARGO_HOME=$home CARGO_NET_OFFLINE=true" - "$rust_image"
}

build_teacher() {
    local teacher
    docker build -q --force-rm --network none --build-arg "RUST_IMAGE=$rust_image" -f deploy/Dockerfile \
        -t "$ARBORACLE_IMAGE" .
    teacher=$(docker create --label "arboracle.test=$ARBORACLE_TEST_LABEL" "$ARBORACLE_IMAGE")
    docker cp "$teacher:/usr/bin/arboracle" "$work/arboracle"
}

build_postgres() {
    local root=$work/postgres home
    home=$(printf '%s\n' /usr/lib/postgresql/* | sort -V | tail -1)
    copy_programs "$root" /bin/sh "$home"/bin/{postgres,initdb,pg_isready,pg_dump,pg_restore,createdb} \
        "$home"/lib/{plpgsql,dict_snowball}.so
    cp -rL --parents -t "$root" "/usr/share/postgresql/${home##*/}" /usr/share/zoneinfo/UTC
    mkdir -p "$root"/{etc,tmp,var/run/postgresql,var/lib/postgresql/data}
    echo 'postgres:x:999:999::/tmp:/bin/sh' >"$root/etc/passwd"
    cat >"$root/start" <<'END'
set -e
if [ ! -f "$PGDATA/PG_VERSION" ]; then
    echo "$POSTGRES_PASSWORD" >/tmp/password
    initdb --no-sync --encoding UTF8 --pwfile /tmp/password >/dev/null
    echo 'host all all all scram-sha-256' >>"$PGDATA/pg_hba.conf"
fi
exec postgres -c listen_addresses='*' -c max_connections=200
END
    tar -C "$root" --owner 999 --group 999 -c . | docker import -c 'USER 999' -c 'CMD ["/bin/sh", "/start"]' \
        -c "ENV PATH=$home/bin PGDATA=/var/lib/postgresql/data" - "$POSTGRES_IMAGE"
}

build_haproxy() {
    copy_programs "$work/haproxy" /usr/sbin/haproxy
    mkdir -p "$work/haproxy/usr/local/etc/haproxy"
    tar -C "$work/haproxy" -c . | docker import -c 'USER 99' \
        -c 'CMD ["/usr/sbin/haproxy", "-db", "-f", "/usr/local/etc/haproxy/haproxy.cfg"]' - "$HAPROXY_IMAGE"
}

# The server's own tests, again on PostgreSQL.
test_on_postgres() {
    local database
    database=$(docker run -d --label "arboracle.test=$ARBORACLE_TEST_LABEL" -p 127.0.0.1::5432 \
        -e POSTGRES_PASSWORD=test "$POSTGRES_IMAGE")
    timeout 60 sh -c "until docker exec $database pg_isready -q -h 127.0.0.1; do sleep 0.5; done"
    ARBORACLE_TEST_POSTGRES="postgres://postgres:test@$(docker port "$database" 5432)/postgres" \
        cargo test --workspace --locked --test teacher -- --test-threads 2 "$@"
}

# Starts a Compose file, learns through it as a new team, and takes it down.
test_compose() (
    local compose=(docker-compose -p "arboracle-test-$$" -f "deploy/$1") server token
    docker compose version &>/dev/null && compose=(docker compose "${compose[@]:1}")
    export ARBORACLE_ADMIN_TOKEN=test POSTGRES_PASSWORD='te/st@' ARBORACLE_PUBLISH=127.0.0.1:
    trap '"${compose[@]}" down --volumes --timeout 1' EXIT
    "${compose[@]}" up -d --no-build
    server=http://$("${compose[@]}" port "$2" 50051)
    timeout 60 sh -c "until '$work/arboracle' health --server $server; do sleep 0.5; done"
    token=$("$work/arboracle" team add red --server "$server")
    "$work/arboracle" learn copy --server "$server" --token "$token" --json | grep '"equivalent"'
)

# The recipe of docs/docker.md for TLS, with the certificate of docs/hosting.md.
test_tls_health() {
    local teacher
    mkdir "$work/tls"
    sed -n '/^openssl req/,/^```/p' docs/hosting.md | head -n -1 | (cd "$work/tls" && sh 2>/dev/null)
    chown 65532 "$work/tls/key.pem"
    teacher=$(docker run -d --label "arboracle.test=$ARBORACLE_TEST_LABEL" -v "$work/tls:/tls:ro" \
        -e ARBORACLE_TLS_CERT=/tls/cert.pem -e ARBORACLE_TLS_KEY=/tls/key.pem \
        -e ARBORACLE_SERVER=https://localhost:50051 -e ARBORACLE_CA_CERT=/tls/cert.pem "$ARBORACLE_IMAGE")
    timeout 60 sh -c "until docker inspect -f '{{.State.Health.Status}}' $teacher | grep -x healthy; do sleep 1; done"
}

# The recipe of docs/docker.md for testcontainers in Python, as it is written there.
test_python_recipe() {
    python3 -m venv "$work/python"
    "$work/python/bin/pip" install --quiet --disable-pip-version-check ./client/python pytest 'testcontainers~=4.15'
    sed -n '/^```python/,/^```$/p' docs/docker.md | sed "/^\`/d; s|\"arboracle\"|\"$ARBORACLE_IMAGE\"|" \
        >"$work/test_recipe.py"
    TESTCONTAINERS_RYUK_DISABLED=true TESTCONTAINERS_CONNECTION_MODE=docker_host \
        "$work/python/bin/pytest" --quiet "$work/test_recipe.py"
}

docker info >/dev/null
if [ ! -x /usr/sbin/haproxy ] || ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; then
    apt-get update -q
    DEBIAN_FRONTEND=noninteractive apt-get install -yq --no-install-recommends haproxy postgresql
fi
build_rust
build_teacher
build_postgres
build_haproxy
cargo test --workspace --locked --test containers -- --ignored --test-threads 2 "$@"
test_on_postgres "$@"
test_tls_health
test_python_recipe
# Both files are in one project, so a volume that both named would be deleted by either.
test "$(tail -qn1 deploy/compose.yaml deploy/compose.replicas.yaml | sort -u | wc -l)" = 2
test_compose compose.yaml teacher
test_compose compose.replicas.yaml balancer
