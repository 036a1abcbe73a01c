"""Each kind of rule against code that breaks it, and against its near misses."""

from unittest.mock import patch

import pytest

from decisionpack.formats import syntax
from tests.support import commit_all, decide, dpack, flagged, write

POM = """<project xmlns="http://maven.apache.org/POM/4.0.0">
<dependencyManagement><dependencies><dependency><groupId>a</groupId><artifactId>managed</artifactId></dependency></dependencies>
</dependencyManagement><dependencies>
<!-- <dependency><artifactId>lombok</artifactId></dependency> -->
<dependency><groupId>org.projectlombok</groupId><artifactId>lombok</artifactId>
<exclusions><exclusion><groupId>b</groupId><artifactId>excluded</artifactId></exclusion></exclusions></dependency>
</dependencies></project>"""
GRADLE = """description = 'a:described:1'
dependencies {
  // implementation 'a:commented:1'
  implementation('a:gson:2') { exclude group: 'b', module: 'excluded' }
  testImplementation group: 'junit',
    name: 'junit', version: '4'
  constraints { implementation 'a:constrained:1' }
}"""
# A manifest, the names that must not be flagged in it, and those that must, by line.
MANIFESTS = [
    ("web/package.json", '{"name": "pg", "keywords": ["jest"],\n"devDependencies": {"jest-dom": "1",\n"db": "npm:mysql@2"}}', "pg jest db", {"mysql": 3, "jest-*": 2}),
    ("pyproject.toml", '[project]\nkeywords = ["flask", "ruff"]\ndependencies = [\n# "django",\n"Py_JWT[crypto]>=2; os_name == \'nt\'"]\n[dependency-groups]\ndev = ["ruff", {include-group = "flask"}]\n[tool.poetry.group.x.dependencies]\nCelery = "5"', "flask django py", {"py.jwt": 5, "ruff": 7, "celery": 9}),
    ("requirements/dev.txt", "-r base.txt\n# django\nflask  # web\nflask-cors==1 \\\n --hash=sha256:00\n-e git+https://example.com/x#egg=Rq\n./local", "django base local", {"Flask": 3, "flask_cors": 4, "rq": 6}),
    ("requirements.txt", "flask==3 \\\n    --hash=sha256:00\n    # via mlflow\nmlflow==2\n    # via -r requirements.in\nrq==1\n    # via\n    #   mlflow\n    #   shop (pyproject.toml)\nsix==1\n    # via\n    #   a\n    #   b\ngit+https://example.com/a/click.git@8", "flask six a", {"mlflow": 4, "rq": 6, "click": 14}),
    ("build.gradle.kts", 'dependencies {\ncompileOnly("org.a", "lombok", "1")\napi("a:b:1", "a:c:1") }', "compileOnly", {"org.a:lombok": 2, "a:c": 3}),
    ("Old.csproj", '<Project><ItemGroup>\n<Reference Include="Dapper, Version=2.0" /></ItemGroup></Project>', "Version", {"dapper": 2}),
    ("go.mod", "module a/gin\nrequire (\n a/pgx/v5 v5.0.0\n a/far v1.0.0 // indirect\n)\nrequire a/one v1.0.0\nexclude a/out v1.0.0", "a/gin a/far a/out a/pgx/v4", {"a/pgx": 3, "a/one": 6}),
    ("Cargo.toml", '[package]\nname = "tokio"\n[dependencies]\nweb = { package = "actix_web" }\n[target.\'cfg(unix)\'.dev-dependencies.nix]\nversion = "1"', "tokio web", {"actix-web": 4, "nix": 5}),
    ("Api/Api.csproj", '<Project><!-- <PackageReference Include="Moq" /> -->\n<ItemGroup><PackageReference Remove="Dapper" />\n<PackageReference Include="Newtonsoft.Json" /></ItemGroup></Project>', "Moq Dapper Newtonsoft", {"newtonsoft.json": 3}),
    ("pom.xml", POM, "managed excluded other:lombok", {"lombok": 5, "org.projectlombok:lombok": 5}),
    ("build.gradle", GRADLE, "described commented excluded constrained", {"a:gson": 4, "junit:junit": 5}),
    ("gradle/libs.versions.toml", '[versions]\nmoshi = "1"\n[libraries]\njson = { module = "a:gson" }', "moshi json", {"gson": 4}),
    ("Gemfile", '# gem "pg"\ngroup :test do\n  gem("rspec", require: "redis")\nend', "pg redis test", {"rspec": 3}),
    ("pubspec.yaml", "name: dio\ndependencies:\n  # get: 1\n  http: ^1.0.0\ndev_dependencies:", "dio get", {"http": 4}),
]  # fmt: skip
# A file, the forbidden module, and the lines that bring it in.
IMPORTS = [
    ("a.py", "os.path", '# import os.path\n"import os.path"\nimport os.pathlike, os\nfrom .os import path\nfrom os import sep, path as p\nimport sys, os.path as p\nimportlib.import_module("os.path")', [5, 6, 7]),
    ("a.js", "pg", '// require("pg")\nlog("pg")\nimport a from "pg-format"\nimport b from "./pg"\nrequire("pg")\nawait import(`pg/lib`)\nexport * from "pg"\nexport const pg = "pg"', [5, 6, 7]),
    ("a.tsx", "fs", 'const a = <b c="fs" />\nimport type { A } from "node:fs"\nimport fs = require("fs")', [2, 3]),
    ("a.vue", "axios", '<p>import a from "axios"</p>\n<script lang="ts">\nimport a from "axios"\n</script>', [3]),
    ("a.go", "a/pq", 'package a\nimport (\n"a/pqx"\n_ "a/pq/oid"\n)\nvar s = "a/pq"', [4]),
    ("a.rs", "std::thread", 'use crate::std::thread;\nuse std::{io, threads};\nuse std::{io, thread::{self as t}};\nfn f() { std::thread::sleep(d); } // x\nconst S: &str = "std::thread";', [3, 4]),
    ("A.java", "java.sql", 'package java.sql;\nimport java.sqlx.A;\nimport static java.sql.Types.*;\nclass A { String s = "java.sql.Date";\njava.sql.Date d; }', [3, 5]),
    ("A.cs", "Newtonsoft.Json", 'using Newtonsoft.Jsonish;\nglobal using J = Newtonsoft.Json.Linq;\nnamespace Newtonsoft.Json.Ours;\nclass A { void F() { Newtonsoft.Json.C.Go(); } }', [2, 4]),
    ("B.java", "jwt", "import jwt.Token;\nclass B { int f(Token jwt) { return jwt.claims.size(); } }", [1]),
    ("C.java", "java.util.UUID", "class C { Object a =\njava.util.UUID.randomUUID(); }", [2]),
    ("B.cs", "jwt", "using jwt;\nclass B { object F(T jwt) => jwt.Claims.First(); }", [1]),
    ("b.rs", "jwt", "mod jwt;\nuse jwt::Claims;\nuse ::jwt::Token;", [3]),
    ("b.ts", "@a/pg", 'import a from "npm:@a/pg@8/lib"\nimport b from "npm:@a/pgx@8"', [1]),
    ("D.java", "java.util.Date", "import java.util.*;\nclass D { List<String> a; // Date\njava.sql.Date b;\nDate c;\nlong d = Date.parse(e); }", [4, 5]),
    ("E.java", "java.util.Date", "import java.util.*;\nimport java.sql.Date;\nclass E { Date a; }", []),
    ("F.java", "java.util.Date", "import java.util.*;\nclass F { record Date() {}\nDate a; }", []),
    ("src/app/api/a.py", "app.db", "from .db import a\nfrom ..dbx import b\nfrom ..db.models import c\nfrom .. import api, db\nfrom ... import db", [3, 4]),
    ("src/app/db/a.py", "app.db", "from . import models", []),
    ("c.py", "os.system", 'import os, os as o\nos.systems()\nos.system("a")\no.system("a")\nself.os.system("a")', [3, 4]),
    ("d.py", "os.system", 'os = Machine()\nos.system("a")', []),
    ("e.py", "app.db", "from app import (\n    util,\n    db,\n)", [3]),
    ("c.rs", "std::thread", "use std::{\n    io,\n    thread,\n};", [3]),
    ("G.java", "java.util.Date", "import java.util.*;\nenum G { Text, Date }", []),
    ("app/b.py", "jwt", "from .jwt import token", []),
    ("src/ui/a.ts", "src/db", 'import a from "./db"\nimport b from "../db/client"\nimport c from "../dbx"\nrequire("../db.js")', [2, 4]),
    ("src/c.ts", "lodash/fp", 'import a from "./lodash/fp"', []),
    ("A.kt", "java.sql", "// import java.sql.Date\nimport java.sql.Date", [2]),
    ("a.dart", "http", "import 'http.dart';\nimport 'package:http/http.dart';", [2]),
    ("a.rb", "net/http", 'puts "net/http"\nrequire "net/http"', [2]),
]  # fmt: skip
# A file, the pattern and its language, and the line that it matches.
PATTERNS = [
    ("a.py", "print($$$)", "Python", '# print(1)\n"print(1)"\nlog.print(1)\nprint(\n1, 2)', 4),
    ("a.mjs", "console.log($$$)", "js", "// console.log(1)\nconsole . log(1)", 2),
    ("a.svelte", "console.log($$$)", "js", "<p>console.log(1)</p>\n<script>console.log(1)</script>", 2),
    ("b.py", "except: $$$", "python", "try: a()\nexcept E: b()\nexcept:\n    c()", 3),
    ("a.ts", 'store("token", $X)', "typescript", "store('other', 1)\nstore('token', 1)", 2),
    ("a.tsx", "$X as any", "typescript", 'const a = <b c="x as any" />\nf(x as any)', 2),
    ("a.go", "fmt.Println($A)", "go", "package a // fmt.Println(1)\nfunc f() { fmt.Println(1) }", 2),
    ("a.rs", "$X.unwrap()", "rust", "fn f() { a.unwrap_or(1);\na.b().unwrap(); }", 2),
    ("A.java", "new Date()", "java", "class A { Object a = new Date(1);\nObject b = new Date(); }", 2),
    ("A.cs", "async void $M($$$) { $$$ }", "C#", "class A { async Task F() { }\nasync void G(int a) { H(); } }", 2),
]


@pytest.mark.parametrize(("path", "content", "innocent", "guilty"), MANIFESTS, ids=[row[0] for row in MANIFESTS])
def test_dependencies(path, content, innocent, guilty):
    write(path, content)
    decide("None of these", {"forbid_dependency": innocent.split()}, {"require_dependency": list(guilty)})
    assert flagged() == []
    names = {decide(f"No {name}", {"forbid_dependency": [name]}): line for name, line in guilty.items()}
    assert {one["id"]: one["line"] for one in dpack("check", "--json", code=1).json["violations"]} == names


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("package.json", '{"dependencies": {'),
        ("package.json", '{"dependencies": ["pg"]}'),
        ("package.json", "[]"),
        ("pyproject.toml", '[project]\ndependencies = "pg"'),
        ("requirements.txt", "<<<<<<< ours\npg"),
        ("go.mod", "require (\na v1"),
        ("Cargo.toml", "[dependencies"),
        ("a.csproj", "<Project>"),
        ("pom.xml", "<project"),
        ("build.gradle.kts", "dependencies {"),
        ("Gemfile", 'gem "a" ) ('),
        ("pubspec.yaml", "dependencies: [a"),
    ],
)
def test_a_manifest_that_cannot_be_parsed_is_reported(path, content):
    decide("No pg", {"forbid_dependency": ["pg"]})
    write(path, content)
    assert flagged() == [f"unread {path}:1"]


def test_included_requirements_count_if_they_are_in_the_project(tmp_path):
    decide("No Flask", {"forbid_dependency": ["flask"]})
    (tmp_path / "outside.txt").write_text("flask\n")
    write("api/requirements.txt", f"-r {tmp_path}/outside.txt\n-r missing.txt\n--requirement ../pins/web.txt\n")
    write("pins/web.txt", "-r web.txt\n-r base.txt\n")
    write("pins/base.txt", "flask\n")
    write("pyproject.toml", '[tool.setuptools.dynamic]\ndependencies = {file = ["pins/base.txt"]}\n')
    assert flagged() == ["rule api/requirements.txt:3", "rule pyproject.toml:2"]


def test_each_required_dependency_must_be_declared():
    decide("Use both", {"require_dependency": ["zod", "hono"]})
    write("package.json", {"dependencies": {"zod": "4"}, "description": "hono"})
    assert "No file meets a rule that requires depending on hono" in dpack("check", code=1).out


@pytest.mark.parametrize(("path", "module", "content", "lines"), IMPORTS, ids=[row[0] for row in IMPORTS])
def test_imports(path, module, content, lines):
    write(path, content)
    decide("Not that", {"forbid_import": [module]})
    assert flagged() == [f"rule {path}:{line}" for line in lines]


def test_a_python_package_inside_another_is_not_the_forbidden_one():
    decide("No db", {"forbid_import": ["app.db"]})
    for folder in ("src", "tests"):
        write(f"{folder}/app/a.py", "from .db import x")
    write("tests/__init__.py", "")
    assert flagged() == ["rule src/app/a.py:1"]


def test_a_python_pattern_without_its_block_is_refused():
    rule = '{"forbid_code": "except:", "language": "python"}'
    assert "$$$ after its colon" in dpack("decide", "No bare except", "--rule", rule, code=2).err


def test_a_java_class_of_the_same_package_is_not_the_forbidden_one():
    decide("No Date", {"forbid_import": ["java.util.Date"]})
    for package in ("own", "other"):
        write(f"{package}/A.java", "import java.util.*;\nclass A { Date a; }")
    write("own/Date.java", "class Date { }")
    assert flagged() == ["rule other/A.java:2"]


@pytest.mark.parametrize(("path", "pattern", "language", "content", "line"), PATTERNS, ids=[row[0] for row in PATTERNS])
def test_code_patterns(path, pattern, language, content, line):
    write(path, content)
    decide("Not that", {"forbid_code": pattern, "language": language})
    assert flagged() == [f"rule {path}:{line}"]
    assert "$" not in dpack("brief").out


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ('{"forbid_code": "print($$$", "language": "python"}', "not one whole piece of python"),
        ('{"forbid_code": "a +", "language": "typescript"}', "not one whole piece"),
        ('{"forbid_code": "$A", "language": "go"}', "all code"),
        ('{"forbid_code": "a()", "language": "cobol"}', "Use one of python"),
        ('{"forbid_code": "a()"}', "go together"),
        ('{"forbid_dependency": ["flask>=2"]}', "Leave out versions"),
        ('{"forbid_dependency": ["a"], "forbid_import": ["a"]}', "exactly one"),
        ('{"forbid_import": []}', "exactly one"),
        ("{forbid", "not valid JSON"),
    ],
)
def test_a_bad_rule_is_refused_when_it_is_made(rule, said):
    assert said in dpack("decide", "No", "--rule", rule, code=2).err
    assert dpack("brief", "--json").json["decisions"] == []


def test_a_file_is_parsed_once_for_all_rules():
    write("a.py", "import jwt, pg\nprint(eval(1))")
    patterns = [{"forbid_code": f"{name}($A)", "language": "python"} for name in ("print", "eval")]
    decide("None", {"forbid_import": ["jwt"]}, {"forbid_import": ["pg"]}, *patterns)
    with patch.object(syntax, "parse", wraps=syntax.parse) as parse:
        assert len(flagged()) == 4
    assert parse.call_count == 1


def test_accepted_violations_pass_wherever_they_move_and_travel_in_git(tmp_path, monkeypatch):
    write("a.py", "import jwt\n")
    name = decide("No JWT", {"forbid_import": ["jwt"]})
    assert "1 violation accepted" in dpack("accept", name).out
    dpack("export")
    write("a.py", "import os\nimport jwt\n")
    commit_all()
    monkeypatch.setenv("DECISIONPACK_DB", str(tmp_path / "empty.db"))
    assert flagged() == []
    write("a.py", "import jwt\ndef f():\n    import jwt\n")
    write("b.py", "import jwt\n")
    assert flagged() == ["rule a.py:3", "rule b.py:1"]


def test_a_mended_violation_is_pointed_out_until_it_is_no_longer_accepted():
    write("a.py", "import jwt")
    decide("No JWT", {"forbid_import": ["jwt"]})
    dpack("accept", "DEC-001")
    assert "mended" not in dpack("check").err + dpack("check", write("b.py", "")).err
    write("a.py", "")
    assert "1 accepted violation mended" in dpack("check").err
    dpack("accept", "DEC-001")
    assert "mended" not in dpack("check").err
    write("a.py", "import jwt")
    assert flagged() == ["rule a.py:1"]


def test_of_two_committed_copies_the_later_one_is_named(monkeypatch):
    commit_all(write("a.py", "x = 1\ny = 2\nimport jwt\n").parent)
    dpack("accept", decide("No JWT", {"forbid_import": ["jwt"]}))
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2090-01-01T00:00:00Z")
    commit_all(write("a.py", "import jwt\nx = 1\ny = 2\nimport jwt\n").parent)
    assert flagged() == ["rule a.py:1"]
