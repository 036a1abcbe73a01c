"""Running the pack on a plan of the project."""

from typing import Self

from decisionpack.binding.records import unimported_files
from decisionpack.errors import InputError, RefusedError
from decisionpack.git import Git
from decisionpack.language.words import joined
from decisionpack.ledger import Ledger, changes
from decisionpack.model import Entry
from decisionpack.pack.run import PackRun
from decisionpack.pack.tracker import Tracker
from decisionpack.plans.sources import Sources
from decisionpack.project import SETTINGS_FILE, Project
from decisionpack.service.exchange import take_in
from decisionpack.service.plans import list_in_settings, only


class Run(PackRun):
    """A run that respects the records in `decisions/`, and lists the documents that it was given in the settings."""

    @classmethod
    def resumed(cls, project: Project, ledger: Ledger, sources: Sources) -> Self:
        """With the output folder and the modules of the last run, and its documents unless others are named."""
        state = Tracker(ledger, project.pack_key(sources.folder)).state()
        return cls(
            project,
            ledger,
            sources if sources.named or not state.documents else only(project, sources.folder, state.documents),
            out=sources.folder / state.out if state.out else None,
            only_modules=state.only_modules,
        )

    def prepare(self) -> None:
        recorded = take_in(
            self._project, self._ledger, lambda record: record.question.origin.is_from_a_plan, strict=True
        )
        self._unimported = {entry.question.fingerprint: entry for entry in recorded}
        super().prepare()
        self._list_documents()

    def known_entries(self) -> list[Entry]:
        """The pack's questions as its last run left them. Unless that run was of this very plan, it runs first."""
        state = self.tracker.state()
        is_current = state.out and (state.documents, state.branch) == (
            self.sources.named,
            Git(self._project.root).branch(),
        )
        if is_current and not unimported_files(self._project.root, self._ledger):
            return self._ledger.pack_entries(state.key, (), state.branch)
        self.prepare()
        return self.entries

    def finish_within(self, seconds: float) -> bool:
        """Wait that long for answers from elsewhere."""
        return any(self.finish() for _ in changes(self._ledger, seconds)) if seconds else self.finish()

    def _list_documents(self) -> None:
        read = self.nodes.source
        try:
            added = list_in_settings(self._project, self.sources, [*read.files, *read.unread])
        except (InputError, RefusedError) as error:
            self._say(f"Warning: other clones won't know which documents make the plan. {error}")
            self._ledger.track(self.tracker.key, {"in_settings": False}, "The settings could not be written")
            return
        if added:
            self._say(f"Added {joined(added)} to the plan in {SETTINGS_FILE}. Commit that file, for other clones.")
