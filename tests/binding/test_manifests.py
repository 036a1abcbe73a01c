"""Which manifests count for a rule, and the valid ones that are easy to misread."""

from pathlib import Path

import pytest

from tests.support import commit_all, decide, dpack, flagged, write

PG = {"dependencies": {"pg": "8"}}
SETUP_PY = """from setuptools import setup
TESTS = ["pytest>=8"]
print "an old script"
setup(
    keywords=["keyword"],
    install_requires=[
        # "commented",
        "Flask[async]>=3; python_version > '3'",
    ],
    extras_require={"extra": TESTS},
)"""
SETUP_CFG = """[metadata]
keywords = keyword
[options]
install_requires =
    # commented
    flask>=3  # The server.
    tomli; python_version < "3.11"
[options.extras_require]
extra = pytest; httpx
"""
GRADLE = r"""def key = ~/\$\{/
def quoted = "${names.join("}")}".replaceAll(/[{'"]/, '') + $/{/$
dependencies {
  def half = total / 2; implementation 'a:gson:2' // 1/2
}"""
DENO = """{ // "commented": "npm:commented",
  "imports": {"@/": "./src/", "db": "npm:pg@8",
    "path": "jsr:@std/path@^1",
  }}"""
# A manifest, the names that must not be flagged in it, and those that must, by line.
MANIFESTS = [
    ("requirements.txt", "django==${DJANGO_VERSION}\n${MORE}\n", "more", {"django": 1}),
    ("pyproject.toml", '[tool.poetry.dependencies]\npg = {\n  version = "1",\n}\n', "version", {"pg": 2}),
    ("pyproject.toml", '[tool.hatch.envs.a]\ndependencies = ["pkg{env:PIN:}", "{env:X}"]', "env", {"pkg": 2}),
    ("build.gradle", GRADLE, "key", {"gson": 4}),
    ("composer.json", '{"require-dev": [],\n"require": {"a/b": "1"}, "suggest": {"c/d": ""}}', "c/d", {"a/b": 2}),
    ("setup.cfg", SETUP_CFG, "keyword commented extra", {"flask": 6, "tomli": 7, "pytest": 9, "httpx": 9}),
    ("setup.py", SETUP_PY, "keyword commented extra", {"flask": 8, "pytest": 2}),
    ("deno.jsonc", DENO, "commented db path", {"pg": 2, "@std/path": 3}),
    ("deno.json", '{"imports": {"oak/": "https://example.com/oak/"}}', "example", {"oak": 1}),
    ("Directory.Packages.props", '<Project>\n<PackageVersion Include="Dapper"/></Project>', "Project", {"dapper": 2}),
    ("gradle/deps.gradle", "ext.deps = [\n// 'a:old:1'\n  json: \"a:gson:$v\",\n]\nrun ':a:b'", "old b", {"gson": 3}),
]


@pytest.mark.parametrize(("path", "content", "innocent", "guilty"), MANIFESTS, ids=[row[0] for row in MANIFESTS])
def test_what_a_manifest_declares(path, content, innocent, guilty):
    write(path, content)
    decide("None of these", {"forbid_dependency": innocent.split()})
    names = {decide(f"No {name}", {"forbid_dependency": [name]}): line for name, line in guilty.items()}
    assert {found["id"]: found["line"] for found in dpack("check", "--json", code=1).json["violations"]} == names


@pytest.mark.parametrize(
    "prose",
    [
        "Requirements\n====\n\nThe app must run offline.\n",
        "1. Members can renew.\nPython >= 3\nIt is fast.",
        "需求\n",
        "Offline mode\nDark theme\n",
    ],
)
def test_prose_under_a_manifests_name_is_passed_over_with_a_note(prose):
    decide("No Flask", {"forbid_dependency": ["flask"]})
    write("docs/requirements.txt", prose)
    assert "docs/requirements.txt was passed over" in dpack("check").err


@pytest.mark.parametrize("sentences", [1, 5])
def test_stray_sentences_beside_a_pinned_package_still_fail(sentences):
    decide("No Flask", {"forbid_dependency": ["flask"]})
    write("requirements.txt", "flask==3\n" + "ask about this\n" * sentences)
    assert flagged() == ["unread requirements.txt:1"]


@pytest.mark.parametrize(
    ("paths", "governing"),
    [
        (["src/**"], ["package.json"]),
        (["not/yet/**"], ["package.json", "requirements/base.txt"]),
        (["apps/*/lib/**"], ["apps/web/package.json"]),
        (["apps/web/**"], ["apps/web/package.json"]),
        (["*.py"], ["requirements/base.txt"]),
        (["apps/web/package.json"], ["apps/web/package.json"]),
        (["src/**", "!package.json"], []),
    ],
)
def test_the_nearest_manifest_of_the_codes_language_governs_a_scope(paths, governing):
    for name in ("src/a.ts", "apps/web/lib/a.ts", "tools/a.py", "tools/setup.py"):
        write(name, "")
    write("package.json", PG)
    write("apps/web/package.json", PG)
    write("requirements/base.txt", "pg\n")
    decide("No pg", {"forbid_dependency": ["pg"]}, options=[word for path in paths for word in ("--paths", path)])
    assert [place.split()[1].partition(":")[0] for place in flagged()] == governing


def test_a_change_to_the_governing_manifest_alone_is_checked():
    write("src/a.ts", "")
    write("package.json", {"dependencies": {"zod": "4"}})
    commit_all()
    decide("Zod, no pg", {"forbid_dependency": ["pg"]}, {"require_dependency": ["zod"]}, options=["--paths", "src/**"])
    assert flagged() == []
    write("package.json", PG)
    assert flagged("--since", "HEAD") == ["rule package.json:3", "rule :1"]
    Path("package.json").unlink()
    assert flagged("--since", "HEAD") == ["rule :1"]


CATALOG = '[libraries]\ngoogle-gson = { module = "com.google:gson" }\n[bundles]\njson = ["google-gson"]\n'
PARENT = "<project><dependencies><dependency><artifactId>gson</artifactId></dependency></dependencies></project>"
PROPS = '<Project><ItemGroup><PackageReference Include="gson" /></ItemGroup></Project>'
NODE = {"app/a.ts": "", "package.json": {"dependencies": {"gson": "1"}}}
GRADLE = {
    "app/A.kt": "",
    "gradle/libs.versions.toml": CATALOG,
    "b/build.gradle": "dependencies { api libs.google.gson }",
}


@pytest.mark.parametrize(
    ("files", "declaring"),
    [
        (
            GRADLE | {"app/build.gradle": "excludes += 'a/*.b'\ndependencies { api libs.google.gson }"},
            "app/build.gradle",
        ),
        (GRADLE | {"app/build.gradle.kts": "dependencies { api(libs.bundles.json) }"}, "app/build.gradle.kts"),
        (GRADLE | {"app/build.gradle": "dependencies {\n// api libs.google.gson\n}"}, None),
        ({"app/A.java": "", "app/pom.xml": "<project/>", "pom.xml": PARENT}, "pom.xml"),
        ({"app/A.java": "", "app/pom.xml": "<project/>", "b/pom.xml": PARENT}, None),
        ({"app/A.cs": "", "app/A.csproj": "<Project/>", "Directory.Build.props": PROPS}, "Directory.Build.props"),
        (NODE | {"app/package.json": {"type": "module"}}, "package.json"),
        (NODE | {"app/package.json": {"name": "app"}}, None),
        ({"app/a.py": "", "app/pyproject.toml": "[tool.ruff]", "requirements.txt": "gson"}, "requirements.txt"),
    ],
)
def test_a_module_has_what_it_takes_from_above_and_not_what_its_neighbours_do(files, declaring):
    for name, text in files.items():
        write(name, text)
    rules = {"forbid_dependency": ["gson"]}, {"require_dependency": ["gson"]}
    decide("Either way, one of these fails", *rules, options=["--paths", "app/**"])
    assert [place.split()[1].partition(":")[0] for place in flagged()] == [declaring or ""]


@pytest.mark.parametrize("name", ["tests/fixtures/broken/package.json", "{{cookiecutter.name}}/pyproject.toml"])
def test_a_sample_that_cannot_be_parsed_is_passed_over(name):
    decide("No pg", {"forbid_dependency": ["pg"]})
    write(name, "{% if typed %}")
    assert f"{name} was passed over as a sample" in dpack("check").err
