"""Checks across one spec-kit feature. Each speaks only when most siblings do match, since literal matching is noisy."""

import re
from collections.abc import Iterator

from decisionpack.language.words import terms
from decisionpack.model import Chain, Gap, fingerprint
from decisionpack.plans.markdown import Document, plain
from decisionpack.plans.readers.interface import Feature, Found

_ENTITY = re.compile(r"\*\*([^*:：]{2,60})\*\*")
_STORY = re.compile(r"(?:user story|US)[ -]?(\d+)", re.IGNORECASE)
_STORIES_CITED = re.compile(r"(?:user stor(?:y|ies)|\bUS)[ -]?(\d+(?:\s?[,&/+]\s?\d+)*)", re.IGNORECASE)


def read(feature: Feature) -> Iterator[Found]:
    spec, tasks, model = map(feature.named, ("spec.md", "tasks.md", "data-model.md"))
    yield from feature.usual_checks()
    if spec and tasks:
        yield from stories_without_tasks(spec, tasks)
    if spec and model:
        yield from missing_entities(spec, model)


def missing_entities(spec: Document, model: Document) -> Iterator[Chain]:
    listed = [
        (block, bold[1])
        for block in spec.blocks
        if block.kind == "item"
        and not block.parent
        and block.headings
        and re.search(r"entit|实体|實體|エンティティ|엔티티|сущност", block.headings[-1].text, re.IGNORECASE)
        and "CLARIFICATION" not in block.text
        and (bold := _ENTITY.match(block.text))
    ]
    modelled = {term for line in model.source.splitlines() for term in terms(line)} if len(listed) >= 3 else set()
    absent = [(block, name) for block, name in listed if modelled and modelled.isdisjoint(terms(name))]
    for block, name in absent if len(absent) <= len(listed) / 3 else ():
        gap = Gap(
            gap_type="missing_db_model",
            identity=fingerprint("entity without model", spec.module, name),
            description=f"The spec lists the entity {name}, which {model.name} never mentions",
            severity="warning",
            locations=(spec.at(block.line, plain(block.text)[:500]),),
            refs=(name,),
        )
        yield Chain(story_id=spec.module, module_id=spec.module, gaps=(gap,))


def stories_without_tasks(spec: Document, tasks: Document) -> Iterator[Chain]:
    stories = {
        story[1]: block
        for block in spec.blocks
        if block.kind == "heading" and (story := _STORY.match(plain(block.text)))
    }
    cited = {number for listed in _STORIES_CITED.findall(tasks.source) for number in re.findall(r"\d+", listed)}
    left = {number: block for number, block in stories.items() if number not in cited}
    for number, block in left.items() if len(left) <= len(stories) / 2 else ():
        title = plain(block.text)
        gap = Gap(
            gap_type="story_without_task",
            identity=fingerprint("story without task", spec.module, _STORY.sub("", title)),
            description=f"No task belongs to {title}, though the other stories have tasks",
            severity="warning",
            locations=(spec.at(block.line, title),),
            refs=(f"US{number}",),
        )
        yield Chain(story_id=f"US{number}", module_id=spec.module, gaps=(gap,))
