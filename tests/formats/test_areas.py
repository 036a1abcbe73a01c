import pytest

from decisionpack.formats.areas import area_of, areas_touched


@pytest.mark.parametrize(
    ("paths", "modules", "area", "touched"),
    [
        ([], [], "Everywhere", ("Everywhere",)),
        (["package.json", "**/*.py"], [], "Everywhere", ("Everywhere",)),
        ([], ["loans", "fines"], "loans, fines", ("loans", "fines")),
        (["/src/api/v1/*.py", "!src/old/**"], [], "src/api", ("src/api",)),
        (["./src/api/"], ["loans"], "src/api", ("loans", "src/api")),
        (["src/api/**", "src/{web,cli}/**"], [], "src", ("src/api", "src")),
        (["src/**", "docs/*.md"], [], "Several places", ("src", "docs")),
        (["src/**", "**/*.py"], [], "Several places", ("src",)),
    ],
)
def test_a_decision_has_one_area_and_may_touch_more(paths, modules, area, touched):
    assert (area_of(paths, modules), areas_touched(paths, modules)) == (area, touched)
