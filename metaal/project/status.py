"""Working out a project's status, which the project file keeps for as long as nothing changes."""

from dataclasses import replace
from typing import TYPE_CHECKING

from metaal.project.agreement import agreement
from metaal.project.audit.results import SuggestionQuality
from metaal.project.base import ProjectBase
from metaal.project.current import ProjectState, digest
from metaal.project.finding import finding_progress
from metaal.project.remarks import remarks
from metaal.project.results import Finding, Status
from metaal.project.stopping import reason_to_stop, stability
from metaal.project.store import history, state

if TYPE_CHECKING:
    from metaal.project.model import ProjectModel


def status_of(project: ProjectBase, now: ProjectState, *, quick: bool) -> Status:
    """With `quick`, the stability is left out unless a stopping rule needs it, which saves a fit."""

    def compute() -> Status:
        with project.model(now) as model:
            status = _figures(model, with_stability=not quick or bool(now.settings.stable))
            said = remarks(status, model.sample.n_waiting, model.rows.table.additions())
        return replace(status, remarks=said)

    return now.cached("status", digest(now.key, quick), Status, compute)


def _figures(model: "ProjectModel", with_stability: bool) -> Status:
    now, rows = model.state, model.state.rows
    with model.database.reading() as db:
        shared = history.standings(db, state.answered_by_several(db)).values()
    return Status(
        rows=now.layout.n_rows,
        labeled=len(rows.labels),
        pending=len(rows.pending),
        skipped=len(rows.skipped),
        rejected=len(rows.rejected),
        disputed=len(rows.disputed),
        open=now.n_open,
        spent=rows.spending.spent,
        classes=model.class_counts,
        accuracy=model.accuracy,
        scores=model.audit.scores() if model.audit else {},
        by_class=model.by_class,
        suggestions=_suggestions(model),
        agreement=agreement([it.independent_labels for it in shared], model.target.distance),
        finding=_finding(model),
        stability=stability(model) if with_stability else None,
        stop=reason_to_stop(model),
        settings=now.settings,
    )


def _finding(model: "ProjectModel") -> Finding | None:
    it = finding_progress(model.state)
    return Finding(it.found, it.read, it.estimate, it.lower_bound, it.curve, str(it)) if it else None


def _suggestions(model: "ProjectModel") -> SuggestionQuality | None:
    if model.suggestions is None or model.audit is None:
        return None
    rows = model.state.rows
    unlabeled = [*model.open_rows.tolist(), *rows.pending]
    return model.audit.suggestions(model.suggestions, rows.labels, unlabeled)
