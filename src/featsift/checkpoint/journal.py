"""One run's view of a checkpoint."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from featsift.checkpoint.facts import Facts, differences
from featsift.checkpoint.fingerprints import digest
from featsift.checkpoint.log import Log

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Journal:
    """Results by job. Without a `log` it holds nothing and costs nothing.

    A job is any value that, with the `scope`, decides its result. A result is made of None,
    numbers, text, arrays, lists, dicts and tuples; a named tuple comes back as a plain one.

    Entries are found by a digest of everything that they depend on, so none can answer for another
    run. Refusals only spare the user a search that silently starts again. They are for the run that
    `is_owner` of the file, and not for the fits inside it.
    """

    log: Log | None = None
    scope: str = ""
    is_owner: bool = False

    def under(self, *values: Any) -> "Journal":
        """The journal for results that also depend on these values."""
        return self if self.log is None else Journal(self.log, digest(self.scope, values))

    def given(self, topic: str, facts: Callable[[], Facts]) -> "Journal":
        """Like `under`, but an owner stays one, and refuses a file with other facts on a topic."""
        if self.log is None:
            return self
        now = facts()
        if self.is_owner and (then := self.log.settle(topic, now)) != now:
            raise ValueError(
                f"checkpoint={str(self.log.path)!r} is from another run, which differs in "
                f"{differences(then, now)}. Give another path, or delete the file to start again. "
                "Fits that share a path, as in GridSearchCV, need a folder: end the path in '/'."
            )
        return replace(self, scope=digest(self.scope, sorted(now.items())))

    def settle(self, name: str, value: Result) -> Result:
        """The value that an earlier attempt at this run had under `name`, else this one."""
        return value if self.log is None else self.log.settle(digest(self.scope, name), value)

    def remember(self, job: Any, compute: Callable[[], Result]) -> Result:
        """The job's result from the file, else from `compute`."""
        if known := self.recall([job]):
            return known[0]
        result = compute()
        self.note(job, result)
        return result

    def recall(self, jobs: Sequence[Any]) -> dict[int, Any]:
        """The results on file, by their job's position."""
        if self.log is None:
            return {}
        keys = (digest(self.scope, job) for job in jobs)
        return {place: self.log[key] for place, key in enumerate(keys) if key in self.log}

    def note(self, job: Any, result: Any) -> None:
        if self.log is not None:
            self.log.add(digest(self.scope, job), result)


NO_JOURNAL = Journal()
