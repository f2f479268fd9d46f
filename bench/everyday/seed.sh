#!/bin/bash
# Makes a home folder with a project in it, and fills its caches from the registries: seed.sh DIR
set -euo pipefail
mkdir -p "$1"/home/app/{c,web/src,pnpm,py/src/app,go,rust/src,java,.github/workflows}
cd "$1"
base=$PWD home=$PWD/home
python3 -m pip download -q -d wheels pytest pytest-xdist coverage ruff build setuptools wheel colorama
python3 -m pip install -q --target uv uv
printf '[user]\nname = Ana\nemail = ana@example.com\n[init]\ndefaultBranch = main\n' >"$home/.gitconfig"
cd "$home/app"

echo 'int main(void) { return 0; }' >c/main.c
printf 'app: main.c\n\tcc -o app main.c\nclean:\n\trm app\n' >c/Makefile
printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(app C)' 'add_executable(app main.c)' \
  'enable_testing()' 'add_test(run app)' >c/CMakeLists.txt

echo '{"name": "web", "version": "1.0.0", "type": "module", "scripts": {"build": "tsc --noEmit && vite build"},
  "jest": {"testMatch": ["**/*.check.cjs"]}}' >web/package.json
echo '{"files": ["src/main.ts"], "compilerOptions": {"types": []}}' >web/tsconfig.json
echo '<script type="module" src="/src/main.ts"></script>' >web/index.html
echo 'export default [{}]' >web/eslint.config.js
echo 'import fs from "fs"; fs.writeFileSync("vite.pid", `${process.pid}`); export default {}' >web/vite.config.js
echo 'export const n: number = 1' >web/src/main.ts
echo 'import {test} from "vitest"; test("a", () => {})' >web/src/a.test.ts
echo 'exports.sum = (a, b) => a + b' >web/src/sum.cjs
echo 'test("sum", () => expect(require("./sum.cjs").sum(1, 2)).toBe(3))' >web/src/sum.check.cjs
(cd web && npm install --silent --cache "$home/.npm" vite vitest typescript eslint prettier jest pnpm@9 yarn husky)
(cd web && npm ci --silent --cache "$home/.npm") # it asks the registry in another way
(cd pnpm && echo '{}' >package.json && ../web/node_modules/.bin/pnpm add --silent --store-dir "$home/.local/share/pnpm/store" eslint)
echo "registry=$(npm config get registry)" >"$home/.npmrc" # the caches are kept by its address
rm -r web/node_modules pnpm/node_modules

printf '[project]\nname = "app"\nversion = "1"\n[build-system]\nrequires = ["setuptools"]\n' >py/pyproject.toml
echo 'n = 1' >py/src/app/__init__.py
printf 'import app\ndef test(tmp_path): (tmp_path / "f").write_text(str(app.n))\n' >py/test_app.py

printf 'module app\n\ngo 1.22\n' >go/go.mod
echo 'package main; func main() {}' >go/main.go
echo 'package main; import "testing"; func TestMain1(*testing.T) { main() }' >go/main_test.go
(cd go && GOCACHE=$home/.cache/go-build CGO_ENABLED=0 go test -cover . >/dev/null)

printf '[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n' >rust/Cargo.toml
echo 'fn main() {} #[test] fn t() { main() }' >rust/src/main.rs
echo 'public class App { public static void main(String[] a) {} }' >java/App.java

echo APP_MODE=test >.env
printf '%s\n' .env node_modules .venv target __pycache__ >.gitignore
echo 'hello' >README.md
echo '* one' >CLAUDE.md
echo 'on: push' >.github/workflows/ci.yml
export HOME=$home
git init -q
git add .
git commit -qm one
git branch old
git clone -q --bare . "$base/library.git"
echo '* two' >>CLAUDE.md
git -c protocol.file.allow=always submodule -q add "$base/library.git" library
git commit -qam two
git submodule -q deinit library
rm -rf .git/modules
