# The walls as an ordinary user meets them: every test of internal/sandbox, with real tools doing real work.
# Arguments go to the test program.
scratch=$(mktemp -d -p /var/tmp)
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
CGO_ENABLED=0 go test -c -o "$scratch/test" ./internal/sandbox

# The user may not be able to enter the folders that the tools are installed in.
share() { cp -al "$1" "$2" 2>/dev/null || cp -aT "$1" "$2"; }
share "$CONFINE_TOOLS" "$scratch/tools"
share "$(rustc --print sysroot)" "$scratch/rust"
postgres=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1)
tests=(env -i -C / SAIDWHO_TEST_WALLS=1 SAIDWHO_TEST_TOOLS="$scratch/tools"
  PATH="$scratch/rust/bin:$scratch/tools/uv/bin:$postgres:$(go env GOROOT)/bin:/usr/bin:/bin"
  "$scratch/test" -test.timeout=220s "$@")

if [ "$(id -u)" != 0 ]; then
  "${tests[@]}"
  exit
fi
# sshd and PostgreSQL need an account. This one exists only for the tests.
{ cat /etc/passwd; echo "ordinary:*:4242:4242::/:/bin/sh"; } >"$scratch/passwd"
# shellcheck disable=SC2016
unshare --mount sh -ec 'mount --bind "$0" /etc/passwd; exec setpriv --reuid 4242 --regid 4242 --clear-groups "$@"' \
  "$scratch/passwd" "${tests[@]}"

# Containers run as root. The other tests have done so under go test.
if [ $# = 0 ]; then
  "${tests[@]}" -test.run 'RealWork(Npm|Python|Cargo|Browser)|Edited'
fi
