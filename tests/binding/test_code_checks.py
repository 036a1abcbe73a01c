"""Rules about comments, each file, a project's own parts, types and syntax, each with its near misses."""

import json

import pytest

from decisionpack.model import Rule
from decisionpack.project import Project
from decisionpack.service.decider import Decider
from tests.support import decide, dpack, flagged, write


def notebook(*cells, indent=1):
    cells = [{"cell_type": kind, "source": source.splitlines(keepends=True)} for kind, source in cells]
    return json.dumps({"cells": cells}, indent=indent)


def at(path, lines):
    return [f"rule {path}:{line}" for line in lines]


# A file, and the lines that have "bad" outside a comment.
COMMENTS = [
    ("a.ts", '// é😀 bad\nf("http://bad")\n/* bad\n bad */ bad()\nok() // bad', [2, 4]),
    ("a.tsx", "const a = <b>{/* bad */}\nbad</b>", [2]),
    ("a.py", 'def f():\n    """Never\n    bad."""\n    g("# bad")  # bad\n    # bad', [4]),
    ("a.go", "package a // bad\nvar s = `\n// bad`", [3]),
    ("a.rs", "/// bad\n/* a /* b */ bad */\nfn bad() {}", [3]),
    ("A.java", "/** bad */\nclass bad {} // bad", [2]),
    ("A.kt", "/* bad */ // bad\nval bad = 1", [2]),
    ("A.cs", "/// bad\nclass bad {}", [2]),
    ("a.dart", "/// bad\n/* bad */\nvar bad = 1;", [3]),
    ("a.swift", "/* bad */ // bad\nlet bad = 1", [2]),
    ("a.rb", "=begin\nbad\n=end\nbad # bad", [4]),
    ("a.c", "// bad\n#include <bad.h>", [2]),
    ("a.php", "<?php\n# bad\nbad();", [3]),
    ("a.sh", "# bad\necho ${#bad}", [2]),
    ("a.yml", "# bad\na: b#bad\nc: 1 # bad", [2]),
    ("a.css", "/* bad */\n#bad { }", [2]),
    ("a.html", "<!-- bad -->\n<script>// bad\nbad()</script>\n<style>/* bad */</style>", [3]),
    ("a.vue", '<template><!-- bad -->\n<a b="bad" /></template>\n<script lang="ts">\n// bad\nbad()</script>', [2, 5]),
    ("a.astro", "---\n// bad\nbad()\n---\n<!-- bad -->", [3]),
    ("a.sql", "-- bad\n/* bad\nbad */\nSELECT '-- bad';\nDROP TABLE bad; -- it's\n-- bad", [4, 5]),
    ("a.toml", '# bad\na = "# bad"', [2]),
    ("a.prisma", "/// bad\nmodel bad {\n}", [2]),
    (".env.example", "# bad\nA=bad", [2]),
    ("Dockerfile", "# bad\nFROM bad", [2]),
    ("a.unknown", "# bad\n// bad", [1, 2]),
]  # fmt: skip


@pytest.mark.parametrize(("path", "content", "lines"), COMMENTS, ids=[row[0] for row in COMMENTS])
def test_a_pattern_can_skip_comments(path, content, lines):
    write(path, content)
    decide("Not that", {"forbid": "bad", "in": [path], "skip_comments": True})
    assert flagged() == at(path, lines)


def test_a_comment_hides_no_line_end_and_meets_no_requirement():
    write("a.yml", "uses: a@v1  # later\n# permissions: read")
    name = decide("Pin")
    dpack("rule", name, "--forbid", r"@v\d+$", "--in", "*.yml", "--skip-comments")
    assert flagged() == ["rule a.yml:1"]
    dpack("rule", name, "--clear", "--require", "permissions:", "--in", "*.yml", "--skip-comments")
    assert "No file meets" in dpack("check", code=1).out


def test_each_file_that_has_one_thing_must_have_another():
    write("open.ts", "// @Guard\n@Controller()\n@Controller()")
    write("guarded.ts", "@Controller()\n@Guard()")
    write("other.ts", "// @Controller")
    write("empty.ts", "")
    name = decide("Guard them")
    said = dpack("rule", name, "--must-have", "@Guard", "--when", "@Controller", "--in", "*.ts", "--skip-comments").out
    assert "requires /@Guard/ in each file of *.ts that has /@Controller/, comments aside" in said
    assert flagged() == ["rule open.ts:2"]
    dpack("rule", name, "--clear", "--must-have", "@Guard", "--in", "*.ts")
    assert flagged() == ["rule other.ts:1"]


CELLS = [
    ("markdown", "import jwt"),
    ("code", "%%bash\nimport jwt"),
    ("code", "!pip install jwt\n# import jwt\nimport jwt"),
]
ALIASES = '{\n// ours\n"compilerOptions": {"paths": {"@/*": ["./src/*"], "@/db/fake": ["./src/fake"], "#data": ["./src/db/index.ts"],},},}'
CARGO = {"core/Cargo.toml": '[package]\nname = "shop-core"'}
# The forbidden module, a file, the other files, and the lines that bring it in.
IMPORTS = [
    ("jwt", "a.ipynb", notebook(*CELLS), {}, [21]),
    ("axios", "a.astro", '---\nimport a from "axios"\n---\n<p>import a from "axios"</p>\n<script>import "axios"</script>', {}, [2, 5]),
    ("Shop.Db", "A.razor", "@* \n@using Shop.Db *@\n@using Shop.Db\n@using Shop.Dbx\n@inject Shop.Db.Orders orders\n<p>Shop.Db.Orders</p>\n@code {\n  Shop.Db.Row row;\n}", {}, [3, 5, 8]),
    ("java.util.Date", "A.kt", 'package java.util\nval a = java.util.Date()\nval b: java.util.Date? = null\nval c = "java.util.Date"\nval d = java.util.DateX()', {}, [2, 3]),
    ("jwt", "B.kt", "fun f(jwt: T) = jwt.claims.size + jwt.ID\nval a = jwt.Parser()", {}, [2]),
    ("src/db", "src/a.ts", 'import "@/db/client"\nimport "@/dbx"\nimport "@/db/fake"\nimport "db"', {"tsconfig.json": ALIASES}, [1]),
    ("./src/db/**", "src/b.js", 'import "#data"', {"jsconfig.json": ALIASES}, [1]),
    ("src/db", "web/src/a.ts", 'import "@/db"\nimport "../../src/db"', {"tsconfig.json": ALIASES, "web/tsconfig.json": ALIASES}, [2]),
    ("src/db", "web/a.ts", 'import "@/db"', {"base.json": ALIASES, "web/tsconfig.json": '{"extends": ["@tsconfig/node", "../base", "./tsconfig.json"]}'}, [1]),
    ("src/db", "src/vite.ts", 'import "@/db"', {"tsconfig.app.json": ALIASES, "tsconfig.json": '{"references": [{"path": "./tsconfig.app.json"}]}'}, [1]),
    ("api/src", "api/test/a.ts", 'import "db"\nimport "react"', {"api/tsconfig.json": '{"compilerOptions": {"baseUrl": "src"}}', "api/src/db/index.ts": ""}, [1]),
    ("src/db", "src/db/a.ts", 'import "@/db/b"\nimport "src/db/b"\nimport "./b"', {"tsconfig.json": ALIASES}, []),
    ("src/db/index.ts", "src/c.ts", 'import "./db"\nimport "./db/client"', {"tsconfig.json": "// nothing"}, [1]),
    ("./db", "a.ts", 'import "./db/a"\nimport "./lib/db"', {}, [1]),
    ("api/internal/store", "api/cmd/a.go", 'package a\nimport "x.test/api/internal/store/sql"\nimport "y.test/internal/store"\nimport "x.test/api/internal/stores"', {"go.mod": "module y.test", "api/go.mod": "module x.test/api"}, [2]),
    ("internal/store", "internal/store/a/a.go", 'package a\nimport "shop/internal/store"', {"go.mod": "module shop"}, []),
    ("core/src/db", "core/src/api/a.rs", "use crate::db::Pool;\nuse super::db;\nuse super::super::{x, db};\nmod tests { use super::super::db; }\nfn f() { crate::db::open(); }\nuse self::db::A;", CARGO, [1, 3, 5]),
    ("core/src/db.rs", "core/src/lib.rs", "mod db;\nuse db::Pool;\nuse self::db::A;", CARGO, [2, 3]),
    ("crate::db", "core/src/api/mod.rs", "use super::db;\nuse self::db::A;", CARGO, [1]),
    ("core/src/db", "cli/src/main.rs", "use shop_core::db;\nuse crate::db::A;", CARGO | {"cli/Cargo.toml": ""}, [1]),
    ("backend/app/db", "backend/app/api/a.py", "from app.db.session import a\nimport db", {}, [1]),
    ("backend/app/db", "tools/a.py", "from app.db.session import a", {}, []),
    ("src/app/db", "src/app/api/a.py", "from app.db import a\nfrom app import db\nfrom ..db import b\nimport db\nfrom app import dbx\nfrom . import db", {}, [1, 2, 3]),
    ("lib/app/db", "tests/a.py", "import app.db\nimport db", {"lib/app/__init__.py": "", "lib/app/db/__init__.py": ""}, [1]),
    ("src/db", "src/a.py", "import db\nimport src.db", {"src/db.py": ""}, [1, 2]),
    ("src/email", "b.py", "import email", {"src/email/index.ts": ""}, []),
    ("src/app/db", "src/app/db/a.py", "from app.db import b", {}, []),
    ("one/app/db", "two/app/a.py", "import app.db", {"one/setup.py": "", "two/setup.py": "", "two/app/db.py": ""}, []),
    ("src/main/java/shop/db", "A.java", "import shop.db.Orders;\nimport shop.dbx.Orders;", {}, [1]),
]  # fmt: skip


@pytest.mark.parametrize(("module", "path", "content", "others", "lines"), IMPORTS, ids=[row[1] for row in IMPORTS])
def test_imports(module, path, content, others, lines):
    for name, text in (others | {path: content}).items():
        write(name, text)
    decide("Not that", {"forbid_import": [module]})
    assert flagged() == at(path, lines)


def test_a_notebook_on_one_line_is_read():
    write("a.ipynb", notebook(*CELLS, indent=None))
    decide("Not that", {"forbid_import": ["jwt"]})
    assert "“import jwt” breaks" in dpack("check", code=1).out


def test_aliases_that_cannot_be_read_fail_the_check():
    write("tsconfig.json", '{"compilerOptions": {')
    write("a.ts", 'import "@/data"')
    decide("Not that", {"forbid_import": ["src/db"]})
    assert "tsconfig.json: its aliases can't be read" in dpack("check", code=1).out


TYPES = [
    ("a.ts", 'import type { A } from "pg"\nimport { type A, type B as C } from "pg"\nexport type { A } from "pg"\nexport { type A } from "pg"\nexport type * from "pg"\nlet a: import("pg").A\nimport type P from "pg"',
     'import { type A, b } from "pg"\nimport p, { type A } from "pg"\nimport {} from "pg"\nimport type from "pg"\nimport { type } from "pg"\nimport types from "pg"\nexport const a = await import("pg")'),
    ("a.py", "if TYPE_CHECKING:\n    import pg\nif typing.TYPE_CHECKING:\n    from pg import A",
     "else: import pg\nif not TYPE_CHECKING: import pg\nimport pg"),
]  # fmt: skip


@pytest.mark.parametrize(("path", "types", "values"), TYPES, ids=[row[0] for row in TYPES])
def test_imports_of_types_can_pass(path, types, values):
    write(path, f"{types}\n{values}")
    dpack("rule", decide("Not that"), "--forbid-import", "pg", "--allow-types")
    first = types.count("\n") + 2
    assert flagged() == at(path, range(first, first + values.count("\n") + 1))


AWAIT_IN_A_LOOP = "id: a\nlanguage: ts\nrule:\n  pattern: await $A\n  inside: {kind: for_in_statement, stopBy: end}"
# A pattern or a whole rule, its language, a file, and the lines that match.
CODE = [
    ("axios.get($$$)", "ts", "a.ts", "axios.get<User>('/u')\naxios.get('/u')\naxios.getUri<User>()", [1, 2]),
    ("axios.get($$$)", "ts", "b.ts", "await axios.get<User>('/u');\n!axios.get<User>('/u');\nawait axios.put<User>('/u');\nawait axios.get('/u');", [1, 2, 4]),
    ("new Vector($$$)", "java", "A.java", "class A { Object a = new Vector<>();\nObject b = new List<Vector>(); }", [1]),
    ("$A.Get($$$)", "c#", "A.cs", "class A { void F() { a.Get<B>(1);\na.Gets<B>(1); } }", [1]),
    ("transmute($A)", "rust", "a.rs", "fn f() { transmute::<A, B>(a);\ntransmute::<A, B>(a, b); }", [1]),
    ("shell=True", "python", "a.py", "run(cmd, shell=True)\nrun(cmd, shell=False)\nrun('shell=True')\nshell = True", [1, 4]),
    ("run($$$, shell=True)", "python", "c.py", "run(a, shell=True)\nrun(a, shell=True, b=1)\nrun(a, shell=False, b=1)", [1, 2]),
    ("run($$$, shell=True, $$$)", "python", "b.py", "run(a, b=1, shell=True)\nrun(shell=True)\nrun(a, shell=True, b=1)\nrun(a, shell=False)", [1, 2, 3]),
    ("shell: true", "js", "a.js", "spawn(a, { b, shell: true })\nspawn(a, { shell: false })", [1]),
    ("style={$A}", "ts", "a.tsx", "const a = <b style={c} />\nconst d = <b styles={c} />", [1]),
    ("Insecure: true", "go", "a.go", "package a\nvar a = T{Insecure: true}\nvar b = T{Insecure: false}", [2]),
    ("verify: false", "ruby", "a.rb", "get(a, verify: false)\nget(a, verify: true)", [1]),
    ("eval($$$)", "php", "a.php", "<?php // eval($a);\neval($a);", [2]),
    ("gets($A)", "c", "a.c", "void f() { fgets(a);\ngets(a); }", [2]),
    ({"kind": "important"}, "css", "a.css", "/* !important */\na { b: c !important }", [2]),
    ({"kind": "except_clause", "not": {"has": {"kind": "raise_statement", "stopBy": "end"}}}, "python", "c.py", "try: a()\nexcept A: raise\nexcept B: pass", [3]),
    ({"pattern": "fmt.Println($A)", "constraints": {"A": {"regex": "^token"}}}, "go", "b.go", "package a\nfunc f() { fmt.Println(a)\nfmt.Println(token) }", [3]),
    ({"any": [{"kind": "jsx_attribute"}, {"pattern": "eval($A)"}]}, "ts", "b.ts", "evaluate(a)\neval(a)", [2]),
    ({"pattern": {"context": "class A { $F = 1 }", "selector": "field_definition"}}, "js", "b.js", "a = 1\nclass B { c = 1 }", [2]),
]  # fmt: skip


@pytest.mark.parametrize(("code", "language", "path", "content", "lines"), CODE, ids=[row[2] for row in CODE])
def test_code(code, language, path, content, lines):
    write(path, content)
    decide("Not that", {"forbid_code": code, "language": language})
    assert flagged() == at(path, lines)


def test_a_whole_rule_is_stored_alike_however_it_is_written():
    write("a.ts", "await a()\nfor (const b of c) { await b() }")
    rule = {"pattern": "await $A", "inside": {"stopBy": "end", "kind": "for_in_statement"}}
    name = decide("In parallel", *({"forbid_syntax": form, "language": "ts"} for form in (rule, json.dumps(rule))))
    assert len(dpack("rule", name, "--forbid-syntax", AWAIT_IN_A_LOOP, "--language", "ts").out.splitlines()) == 1
    assert flagged() == ["rule a.ts:2"]


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ({"kind": "function_call"}, "has no kind 'function_call'"),
        ({"kind": "call", "has": {"kind": "string", "stopby": "end"}}, "'stopby' is no key of a rule"),
        ({"kind": "call", "has": {"pattern": "a("}}, "not one whole piece"),
        ({"kind": "call", "has": {"field": "callee", "kind": "string"}}, "invalid field callee"),
        ({"kind": "call", "regex": "(?=a)"}, "look-around"),
        ({"kind": "call", "has": 3}, "ast-grep refuses it"),
        ({"pattern": "a($A)", "constraints": {"B": {"regex": "b"}}}, "Undefined meta var `B`"),
        ({"pattern": "a($A)", "constraints": []}, "must be an object"),
        ({"pattern": "a" * 5000}, "Split it"),
        ({"regex": "a"}, 'with "kind" or "pattern"'),
        ("print($$$)", "write one object"),
        ('{"kind": ', "not valid JSON"),
    ],
)
def test_an_unusable_whole_rule_is_refused(rule, said):
    written = json.dumps({"forbid_syntax": rule, "language": "python"})
    error = dpack("decide", "No", "--rule", written, code=2).err
    assert said in " ".join(error.split())
    assert "backtrace" not in error


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ({"must_have": "a"}, 'glob under "in"'),
        ({"must_have": "(", "in": "*"}, "not a usable pattern"),
        ({"forbid": "a", "when": "b", "in": "*"}, 'only with "must_have"'),
        ({"forbid_dependency": "a", "allow_types": True}, 'only with "forbid_import"'),
        ({"forbid_syntax": {"kind": "call"}}, "go together"),
    ],
)
def test_a_key_without_its_partner_is_refused(rule, said):
    assert said in dpack("decide", "No", "--rule", json.dumps(rule), code=2).err


@pytest.mark.parametrize("is_cloned", [False, True])
@pytest.mark.parametrize("unusable", [Rule(forbid="a", paths=("[a-Z]*.py",)), Rule(require="(", paths=("*",))])
def test_a_stored_rule_that_is_unusable_is_named_and_the_others_run(unusable, is_cloned, here, monkeypatch):
    name = decide("No JWT", {"forbid_import": ["jwt"]})
    Decider(Project.find(here, None), "cli").add_rules(name, [unusable])
    if is_cloned:
        dpack("export", code=0)
        monkeypatch.setenv("DECISIONPACK_DB", str(here.parent / "empty.db"))
    write("a.py", "import jwt")
    assert sorted(flagged()) == ["rule a.py:1", "unread :1"]
    assert f"A rule was not run. {json.dumps(unusable.plain())}" in " ".join(dpack("check", code=1).out.split())
    assert name in dpack("brief", "--path", "a.py", code=0).out
    dpack("rule", name, "--clear", "--forbid-import", "pg", code=0)
    assert flagged() == []
